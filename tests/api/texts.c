/* Keeps the texts that the C API returns, asks other things, and prints them only then. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whichgpu/doctor.h>
#include <whichgpu/select.h>

#ifndef _WIN32
#include <malloc.h>
#endif

/* More calls than the 16 answers that a handle keeps for one question. */
static void ask_more(whichgpu_machine* machine, const char* id) {
    const char* text;
    for (int round = 0; round < 40; ++round) {
        if (whichgpu_machine_get_string(machine, id, "name", &text) != WHICHGPU_OK) exit(1);
        if (whichgpu_machine_get_string(machine, id, "pci", &text) != WHICHGPU_OK) exit(1);
        whichgpu_machine_get_string(machine, round % 2 ? "0" : "1", "uuid", &text);
    }
}

static void of_a_handle(whichgpu_machine* machine) {
    const char *ids[2], *name, *source, *status, *code, *fix, *json;
    whichgpu_device_id(machine, 0, &ids[0]);
    whichgpu_device_id(machine, 1, &ids[1]);
    whichgpu_machine_get_string(machine, ids[0], "name", &name);
    whichgpu_machine_detail(machine, ids[0], "memory.free", &source, NULL, NULL);
    whichgpu_source(machine, 0, NULL, &status, NULL);
    whichgpu_finding(machine, 0, &code, NULL, NULL, &fix);
    whichgpu_machine_json(machine, NULL, &json);
    whichgpu_refresh(machine);
    ask_more(machine, ids[0]);
    printf("%s\n%s\n%s\n%s %s %s\n%s\n%c\n", ids[0], ids[1], name, source, status, code, fix, json[0]);
}

static void of_a_choice(whichgpu_machine* machine) {
    whichgpu_selection* wanted;
    whichgpu_reservation* held;
    const char *picked, *reserved;
    whichgpu_selection_create(&wanted);
    whichgpu_selection_set(wanted, "name", "k40");
    whichgpu_pick(NULL, wanted, &picked);
    whichgpu_selection_destroy(wanted);
    whichgpu_reserve(machine, NULL, &held, &reserved);
    whichgpu_release(held);
    ask_more(machine, picked);
    ask_more(machine, reserved);
    printf("%s\n%s\n", picked, reserved);
}

/* After each line of input it reads the used memory again, and prints the latest 16 readings. */
static void of_a_changing_figure(whichgpu_machine* machine) {
    const char* readings[16];
    int count = 0;
    while (getchar() != EOF) {
        whichgpu_refresh(machine);
        whichgpu_machine_get_string(machine, "0", "memory.used", &readings[count++ % 16]);
        for (int i = count < 16 ? 0 : count - 16; i < count; ++i) printf("%s ", readings[i % 16]);
        puts("");
        fflush(stdout);
    }
}

#ifndef _WIN32
/* After each line of input it takes a new document, and prints its size and that of the heap. */
static void print_heap(whichgpu_machine* machine) {
    const char* json;
    while (getchar() != EOF) {
        whichgpu_refresh(machine);
        whichgpu_machine_json(machine, NULL, &json);
        printf("%zu %zu\n", strlen(json), mallinfo2().uordblks);
        fflush(stdout);
    }
}
#endif

int main(int argc, char** argv) {
    whichgpu_machine* machine;
    if (argc != 2 || whichgpu_open(0, &machine) != WHICHGPU_OK) return 1;
    if (strcmp(argv[1], "handle") == 0) of_a_handle(machine);
    if (strcmp(argv[1], "choice") == 0) of_a_choice(machine);
    if (strcmp(argv[1], "figure") == 0) of_a_changing_figure(machine);
#ifndef _WIN32
    if (strcmp(argv[1], "heap") == 0) print_heap(machine);
#endif
    whichgpu_close(machine);
    return 0;
}
