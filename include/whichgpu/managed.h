/* Managed memory from host code: whether the toolkit has it, and whether the GPU has.
 * This header needs no CUDA header, and may come before or after them. */
#ifndef WHICHGPU_MANAGED_H
#define WHICHGPU_MANAGED_H

#include "whichgpu.h"

/* CUDART_VERSION where the macro is used, or 0 if no CUDA runtime header has been included by then. */
#define WHICHGPU_CUDART_VERSION WHICHGPU_OR_ZERO_(CUDART_VERSION)

/* Whether cudaMallocManaged is declared, as it is from CUDA 6.0. For #if and for ordinary expressions. */
#define WHICHGPU_TOOLKIT_HAS_MANAGED_MEMORY (WHICHGPU_CUDART_VERSION >= 6000)

/* An undefined CUDART_VERSION stays a word, and pasting then gives a macro that puts 0 in second place.
 * `defined` cannot do this: it is not allowed in a macro's expansion. */
#define WHICHGPU_OR_ZERO_(version) WHICHGPU_PASTED_(version)
#define WHICHGPU_PASTED_(version) WHICHGPU_SECOND_OF_((WHICHGPU_UNDEFINED_##version, version, 0))
#define WHICHGPU_UNDEFINED_CUDART_VERSION 0, 0
#define WHICHGPU_SECOND_OF_(list) WHICHGPU_SECOND_ list
#define WHICHGPU_SECOND_(first, second, ...) second

#ifdef __cplusplus
extern "C" {
#endif

/* As whichgpu_managed_memory, with a sentence that says why the level is what it is, and what it forbids.
 * 256 bytes hold any reason. */
WHICHGPU_API int whichgpu_managed_memory_reason(const char* device, int* level, char* reason, size_t size);

#ifdef __cplusplus
}
#endif

#endif
