/* Prints how many microseconds each of many refreshes takes, with the reading of the new figure. With an
 * argument, the driver runs in this process. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <time.h>
#include <whichgpu/whichgpu.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

int main(int argc, char** argv) {
    (void)argv;
    whichgpu_machine* machine;
    int64_t available;
    if (whichgpu_open(argc > 1 ? WHICHGPU_OPEN_IN_PROCESS : 0, &machine) != WHICHGPU_OK) return 1;
    if (whichgpu_machine_memory(machine, "0", &available, NULL) != WHICHGPU_OK) return 1;
    for (int i = 0; i < 2000; ++i) {
        const double start = now();
        if (whichgpu_refresh(machine) != WHICHGPU_OK) return 1;
        if (whichgpu_machine_memory(machine, "0", &available, NULL) != WHICHGPU_OK) return 1;
        printf("%f\n", now() - start);
    }
    whichgpu_close(machine);
    return 0;
}
