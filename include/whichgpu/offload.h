/* What the OpenACC and OpenMP layers share. Programs include whichgpu/openacc.h or whichgpu/openmp.h. */
#ifndef WHICHGPU_OFFLOAD_H
#define WHICHGPU_OFFLOAD_H

#include "select.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A GPU of an offloading runtime, matched to whichgpu's record. What is unknown is -1 or "". */
typedef struct whichgpu_offload_device {
    int number; /* from 0: for acc_set_device_num with the vendor's type, or for omp_set_default_device */
    int index;  /* whichgpu's own */
    int64_t memory;
    int64_t free_memory;
    int64_t available_memory; /* what this process can allocate */
    char id[128];             /* a `device` for every other call; the UUID, where there is one */
    char name[256];
    char vendor[16]; /* "nvidia" or "amd" */
    char driver[64]; /* the driver's release */
} whichgpu_offload_device;

/* The rest is for the layers. The runtimes' constants differ between compilers, so the library calls none of
 * their functions on a layer's behalf: a layer tells it what its runtime says. */

enum { WHICHGPU_OPENACC = 0, WHICHGPU_OPENMP = 1 };

typedef struct whichgpu_offload_runtime {
    int model;
    int gpus;
    int nvidia_gpus; /* OpenMP does not tell */
} whichgpu_offload_runtime;

WHICHGPU_API int whichgpu_offload_list(const whichgpu_offload_runtime* runtime,
                                       whichgpu_offload_device* devices, int capacity, int* count);
/* The GPU that `device` names. Fails where the runtime could not use it, and would end the program. */
WHICHGPU_API int whichgpu_offload_find(const whichgpu_offload_runtime* runtime, const char* device,
                                       whichgpu_offload_device* found);
/* The runtime's GPU that falls to this local rank, which is then reserved until the process ends. */
WHICHGPU_API int whichgpu_offload_for_rank(const whichgpu_offload_runtime* runtime,
                                           const whichgpu_selection* selection,
                                           whichgpu_offload_device* found);
/* The GPU that the runtime calls by this number. OpenACC's `type` is "nvidia", "radeon" or "host". */
WHICHGPU_API int whichgpu_offload_numbered(const whichgpu_offload_runtime* runtime, const char* type,
                                           int number, whichgpu_offload_device* found);

#ifdef __cplusplus
}
#endif

#endif
