/* Which GPU runs my OpenACC code? Lists them, chooses the one named on the command line, and runs a loop
 * there.
 *
 *     gcc -fopenacc openacc_device.c $(pkg-config --cflags --libs whichgpu) && ./a.out K40
 */
#include <stdio.h>
#include <whichgpu/openacc.h>

enum { most_gpus = 64 };

static int complain(void) {
    fprintf(stderr, "%s\n", whichgpu_last_error());
    return 1;
}

int main(int argc, char** argv) {
    whichgpu_offload_device gpus[most_gpus];
    int count;
    if (whichgpu_acc_devices(gpus, most_gpus, &count) != WHICHGPU_OK) return complain();
    for (int i = 0; i < count; ++i) {
        printf("%s %d: %s, driver %s, %lld of %lld MiB free\n", gpus[i].vendor, gpus[i].number, gpus[i].name,
               gpus[i].driver, (long long)gpus[i].free_memory >> 20, (long long)gpus[i].memory >> 20);
    }

    if (argc > 1 && whichgpu_acc_select(argv[1], NULL) != WHICHGPU_OK) return complain();

    long sum = 0;
    long on_host = 0;
#pragma acc parallel loop reduction(+ : sum, on_host)
    for (int i = 1; i <= 1000; ++i) {
        sum += i;
        on_host += acc_on_device(acc_device_host) ? 1 : 0;
    }
    printf("the sum is %ld, with %ld steps on the host\n", sum, on_host);

    whichgpu_offload_device used;
    if (whichgpu_acc_current(&used) != WHICHGPU_OK) return complain();
    printf("ran on %s, %s\n", used.name, used.id);
    return 0;
}
