/* Makes the calls of the C API that its argument names, and prints each status and what came with it. */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <whichgpu/whichgpu.h>

#ifndef _WIN32
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static void print_memory(const char* device) {
    int64_t available, total;
    const int status = whichgpu_memory(device, &available, &total);
    printf("%d %" PRId64 " %" PRId64 "\n", status, available, total);
    if (status != WHICHGPU_OK) puts(whichgpu_last_error());
}

static void print_one_call_answers(void) {
    int64_t available, total, warp, grid[3];
    int major, minor, level;
    double power;
    char name[64];
    int status = whichgpu_host_memory(&available, &total);
    printf("%d %" PRId64 " %" PRId64 "\n", status, available, total);
    status = whichgpu_compute_capability("k40", &major, &minor);
    printf("%d %d %d\n", status, major, minor);
    status = whichgpu_managed_memory("k40", &level);
    printf("%d %d\n", status, level);
    status = whichgpu_get_int("cuda:0", "cuda.warp_size", &warp);
    printf("%d %" PRId64 "\n", status, warp);
    status = whichgpu_get_triple("0", "cuda.max_grid_size", grid);
    printf("%d %" PRId64 " %" PRId64 "\n", status, grid[0], grid[2]);
    status = whichgpu_get_double("0", "power", &power);
    printf("%d %g\n", status, power);
    status = whichgpu_get_string(NULL, "name", name, sizeof name);
    printf("%d %s\n", status, name);
}

static void print_failure(int status) { printf("%d %s\n", status, whichgpu_last_error()); }

static void print_mistakes(void) {
    int64_t number = 7;
    char start[6];
    print_failure(whichgpu_get_int("0", NULL, &number));
    print_failure(whichgpu_get_int("0", "memory.fre", &number));
    print_failure(whichgpu_get_int("0", "name", &number));
    print_failure(whichgpu_get_string("0", "name", start, sizeof start));
    print_failure(whichgpu_refresh(NULL));
    print_failure(whichgpu_open(0, NULL));
    printf("%" PRId64 " %s %d\n", number, start, whichgpu_memory("0", NULL, NULL));
    whichgpu_close(NULL);
}

/* Asks every source, then prints the GPU's and the host's free memory, and again after each line of input. */
static void follow_memory(unsigned flags) {
    whichgpu_machine* machine;
    whichgpu_open(flags, &machine);
    whichgpu_machine_json(machine, NULL, NULL);
    do {
        int64_t bytes, host;
        whichgpu_refresh(machine);
        whichgpu_machine_get_int(machine, "0", "memory.free", &bytes);
        whichgpu_machine_get_int(machine, NULL, "host.memory.available", &host);
        printf("%" PRId64 " %" PRId64 "\n", bytes, host);
        fflush(stdout);
    } while (getchar() != EOF);
    whichgpu_close(machine);
#ifndef _WIN32
    puts(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD ? "no child" : "a child is left");
#endif
}

static void print_details(void) {
    whichgpu_machine* machine;
    const char *source, *quality, *note, *id;
    int count;
    whichgpu_open(0, &machine);
    whichgpu_device_count(machine, &count);
    for (int i = 0; i < count; ++i) {
        whichgpu_device_id(machine, i, &id);
        puts(id);
    }
    whichgpu_machine_detail(machine, "0", "memory.free", &source, &quality, &note);
    printf("%s %s\n", source, quality);
    whichgpu_machine_detail(machine, "0", "memory.reserved", &source, &quality, &note);
    printf("%s: %s\n", quality, note);
    whichgpu_source_count(machine, &count);
    for (int i = 0; i < count; ++i) {
        whichgpu_source(machine, i, &source, &quality, &note);
        if (strcmp(source, "nvml") == 0) puts(quality);
    }
    whichgpu_close(machine);
}

#ifndef _WIN32
/* Asks what only CUDA knows, and then starts CUDA in a forked child. */
static void fork_after_asking(void) {
    int status = whichgpu_get_int("0", "cuda.warp_size", NULL);
    const int is_loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL;
    printf("%d %s\n", status, is_loaded ? "loaded" : "not loaded");
    fflush(stdout);
    if (fork() == 0) {
        int (*init)(unsigned);
        *(void**)&init = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuInit");
        _exit(init(0));
    }
    wait(&status);
    printf("cuInit %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
}
#endif

int main(int argc, char** argv) {
    const char* what = argc > 1 ? argv[1] : "";
    if (strcmp(what, "memory") == 0) print_memory(argv[2]);
    if (strcmp(what, "one-call") == 0) print_one_call_answers();
    if (strcmp(what, "mistakes") == 0) print_mistakes();
    if (strcmp(what, "follow") == 0) follow_memory(0);
    if (strcmp(what, "follow-in-process") == 0) follow_memory(WHICHGPU_OPEN_IN_PROCESS);
    if (strcmp(what, "details") == 0) print_details();
#ifndef _WIN32
    if (strcmp(what, "fork") == 0) fork_after_asking();
#endif
    return 0;
}
