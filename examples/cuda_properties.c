/* The properties that CUDA's deviceQuery prints, with no CUDA at compile or link time.
 *
 *     cc cuda_properties.c $(pkg-config --cflags --libs whichgpu) && ./a.out [DEVICE]
 */
#include <stdio.h>
#include <string.h>
#include <whichgpu/whichgpu.h>

static void print_key(whichgpu_machine* machine, const char* device, const char* key, const char* unit) {
    const char* value;
    if (whichgpu_machine_get_string(machine, device, key, &value) == WHICHGPU_OK) {
        printf("%s: %s%s%s\n", key, value, *unit ? " " : "", unit);
    } else {
        printf("%s: unknown\n", key);
    }
}

int main(int argc, char** argv) {
    const char* device = argc > 1 ? argv[1] : "cuda:0";
    whichgpu_machine* machine = NULL;

    /* One handle starts the driver once for all the questions. */
    if (whichgpu_open(0, &machine) != WHICHGPU_OK ||
        whichgpu_machine_get_int(machine, device, "cuda.warp_size", NULL) != WHICHGPU_OK) {
        fprintf(stderr, "%s\n", whichgpu_last_error());
        whichgpu_close(machine);
        return 1;
    }

    print_key(machine, device, "name", "");
    print_key(machine, device, "compute_capability", "");
    for (int index = 0; index < whichgpu_key_count(); ++index) {
        const char *key, *unit;
        whichgpu_key(index, &key, NULL, &unit, NULL);
        if (strncmp(key, "cuda.", strlen("cuda.")) == 0) print_key(machine, device, key, unit);
    }
    whichgpu_close(machine);
    return 0;
}
