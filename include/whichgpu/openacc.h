/* List OpenACC's GPUs, choose one by name, and tell which is in use. For C99 and C++.
 *
 * It is compiled with the program, against that compiler's own <openacc.h>. Each function returns a status of
 * whichgpu.h, and none lets the runtime end the program over a missing type or a bad number.
 */
#ifndef WHICHGPU_OPENACC_H
#define WHICHGPU_OPENACC_H

#include <openacc.h>
#include <string.h>

#include "offload.h"

/* Counting is the one call that is safe for a type that is absent. */
static inline whichgpu_offload_runtime whichgpu_acc_runtime_(void) {
    const int nvidia = acc_get_num_devices(acc_device_nvidia);
    const whichgpu_offload_runtime runtime = {WHICHGPU_OPENACC,
                                              nvidia + acc_get_num_devices(acc_device_radeon), nvidia};
    return runtime;
}

/* Sets `count` to the number of GPUs, and fills at most `capacity` devices. It makes no context on any. */
static inline int whichgpu_acc_devices(whichgpu_offload_device* devices, int capacity, int* count) {
    const whichgpu_offload_runtime runtime = whichgpu_acc_runtime_();
    return whichgpu_offload_list(&runtime, devices, capacity, count);
}

static inline int whichgpu_acc_use_(int status, const whichgpu_offload_device* found,
                                    whichgpu_offload_device* chosen) {
    if (chosen) *chosen = *found;
    if (status != WHICHGPU_OK) return status;
    /* This sets the type too. acc_set_device_type would first make a context on the default GPU. */
    acc_set_device_num(found->number,
                       strcmp(found->vendor, "nvidia") == 0 ? acc_device_nvidia : acc_device_radeon);
    return WHICHGPU_OK;
}

/* Makes `device` the calling thread's current one. A failure changes nothing. `chosen` may be NULL. */
static inline int whichgpu_acc_select(const char* device, whichgpu_offload_device* chosen) {
    const whichgpu_offload_runtime runtime = whichgpu_acc_runtime_();
    whichgpu_offload_device found;
    return whichgpu_acc_use_(whichgpu_offload_find(&runtime, device, &found), &found, chosen);
}

/* The same for this rank's GPU, as `whichgpu run --per-rank` would pick and reserve it. Call it once in each
 * process. `selection` may be NULL. */
static inline int whichgpu_acc_select_for_rank(const whichgpu_selection* selection,
                                               whichgpu_offload_device* chosen) {
    const whichgpu_offload_runtime runtime = whichgpu_acc_runtime_();
    whichgpu_offload_device found;
    return whichgpu_acc_use_(whichgpu_offload_for_rank(&runtime, selection, &found), &found, chosen);
}

/* The GPU that this thread's next compute region runs on. WHICHGPU_NO_MATCH if that runs on the host. */
static inline int whichgpu_acc_current(whichgpu_offload_device* current) {
    const whichgpu_offload_runtime runtime = whichgpu_acc_runtime_();
    /* Where ACC_DEVICE_TYPE names an absent type, even asking for the type ends the program. */
    if (acc_get_num_devices(acc_device_default) == 0)
        return whichgpu_offload_find(&runtime, "current", current);
    const acc_device_t type = acc_get_device_type();
    if (type != acc_device_nvidia && type != acc_device_radeon)
        return whichgpu_offload_numbered(&runtime, "host", 0, current);
    return whichgpu_offload_numbered(&runtime, type == acc_device_nvidia ? "nvidia" : "radeon",
                                     acc_get_device_num(type), current);
}

#endif
