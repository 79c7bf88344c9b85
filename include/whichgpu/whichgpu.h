/* whichgpu: which GPUs are here, how much memory a program can really get on them, and which it should use.
 *
 * A `device` is any spelling that the command takes: "0", "a100", "cuda:1", a UUID, a PCI address, "current",
 * "$VARIABLE". NULL means "default": the GPU that this thread is using, else the one that CUDA_DEVICE names,
 * else the first that its runtime would give this process. A `key` is one of `whichgpu explain`.
 *
 * Every function is thread-safe. None prints, exits or creates a GPU context. Any output pointer may be NULL.
 * A number that cannot be had is set to -1, and a text to "".
 */
#ifndef WHICHGPU_WHICHGPU_H
#define WHICHGPU_WHICHGPU_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(WHICHGPU_BUILDING_DLL)
#define WHICHGPU_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define WHICHGPU_API __attribute__((visibility("default")))
#else
#define WHICHGPU_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The status that a function returns. After any but WHICHGPU_OK, whichgpu_last_error() says why. */
enum {
    WHICHGPU_OK = 0,
    WHICHGPU_NO_MATCH = 1,   /* there is no such device */
    WHICHGPU_INVALID = 2,    /* a bad argument, key, option or file, or an ambiguous name */
    WHICHGPU_UNKNOWN = 3,    /* a value cannot be had; the outputs that are known are filled */
    WHICHGPU_FAILED = 4,     /* the operating system or a driver refused, or the helper is missing */
    WHICHGPU_WRONG_TYPE = 5, /* the key has another type than this getter's */
    WHICHGPU_TOO_SMALL = 6,  /* the buffer holds only the start of the text */
    WHICHGPU_OUT_OF_MEMORY = 7
};

enum { WHICHGPU_MANAGED_NONE = 0, WHICHGPU_MANAGED_LIMITED = 1, WHICHGPU_MANAGED_FULL = 2 };

/* The release, as "1.2.3". */
WHICHGPU_API const char* whichgpu_version(void);

/* The message of this thread's last failure; never NULL. The thread's next failure overwrites it. */
WHICHGPU_API const char* whichgpu_last_error(void);

/* ---- One call for each common question. Each starts the drivers that it needs, and ends them. ---- */

/* The bytes that this process can allocate now, and the device's own memory. A context that the process has
 * already, and its own reservation, are not taken off again. */
WHICHGPU_API int whichgpu_memory(const char* device, int64_t* available, int64_t* total);
/* The host's memory, within this process's cgroup limits. */
WHICHGPU_API int whichgpu_host_memory(int64_t* available, int64_t* total);
WHICHGPU_API int whichgpu_compute_capability(const char* device, int* major, int* minor);
/* `level` is one of WHICHGPU_MANAGED_NONE, _LIMITED and _FULL. */
WHICHGPU_API int whichgpu_managed_memory(const char* device, int* level);

/* An integer key, or a boolean one as 0 or 1. */
WHICHGPU_API int whichgpu_get_int(const char* device, const char* key, int64_t* value);
/* A real or integer key. */
WHICHGPU_API int whichgpu_get_double(const char* device, const char* key, double* value);
/* A key that is three numbers, such as cuda.max_grid_size. */
WHICHGPU_API int whichgpu_get_triple(const char* device, const char* key, int64_t values[3]);
/* Any key, as `whichgpu get` prints it. */
WHICHGPU_API int whichgpu_get_string(const char* device, const char* key, char* text, size_t size);

/* ---- A handle, for many questions or repeated ones. ----
 *
 * It starts a driver when a question first needs it, and keeps it running only if a refresh needs it. Figures
 * are read again by whichgpu_refresh, and when a question needs more of their driver. It sees masks such as
 * CUDA_VISIBLE_DEVICES as they are at its first question.
 *
 * A text that it returns as a pointer lasts until whichgpu_close. But to keep a history of a text that
 * changes, such as a figure or a JSON document, copy it: the handle keeps only the latest 16 different
 * answers to a question, so that a loop can run for ever. */
typedef struct whichgpu_machine whichgpu_machine;

enum {
    WHICHGPU_OPEN_ALL = 1,        /* count CPU devices and display-only chips too */
    WHICHGPU_OPEN_IN_PROCESS = 2, /* run drivers in this process, where their crashes and hangs are its own */
    WHICHGPU_OPEN_LEAVE_ASLEEP = 4 /* never wake a suspended GPU; what needs it awake is unknown */
};

WHICHGPU_API int whichgpu_open(unsigned flags, whichgpu_machine** machine);
/* Only before the first question. "from", "sources", "timeout" and "sysroot" are the command's options.
 * "helper" is the absolute path of whichgpu-helper, for a program that ships its own. It overrides
 * WHICHGPU_HELPER. */
WHICHGPU_API int whichgpu_set_option(whichgpu_machine* machine, const char* name, const char* value);
/* Reads memory and sensors again, from the drivers that are running already. */
WHICHGPU_API int whichgpu_refresh(whichgpu_machine* machine);
/* Leaves no process or thread behind. NULL is allowed. */
WHICHGPU_API void whichgpu_close(whichgpu_machine* machine);

/* The devices, hidden and unusable ones included; the keys `visible` and `usable` tell those. `index` counts
 * from 0, and the id that it gives is a `device` for the other calls. */
WHICHGPU_API int whichgpu_device_count(whichgpu_machine* machine, int* count);
WHICHGPU_API int whichgpu_device_id(whichgpu_machine* machine, int index, const char** id);
WHICHGPU_API int whichgpu_partition_count(whichgpu_machine* machine, const char* device, int* count);
WHICHGPU_API int whichgpu_partition_id(whichgpu_machine* machine, const char* device, int index,
                                       const char** id);

/* As the calls above of the same names. */
WHICHGPU_API int whichgpu_machine_memory(whichgpu_machine* machine, const char* device, int64_t* available,
                                         int64_t* total);
WHICHGPU_API int whichgpu_machine_get_int(whichgpu_machine* machine, const char* device, const char* key,
                                          int64_t* value);
WHICHGPU_API int whichgpu_machine_get_double(whichgpu_machine* machine, const char* device, const char* key,
                                             double* value);
WHICHGPU_API int whichgpu_machine_get_triple(whichgpu_machine* machine, const char* device, const char* key,
                                             int64_t values[3]);
WHICHGPU_API int whichgpu_machine_get_string(whichgpu_machine* machine, const char* device, const char* key,
                                             const char** text);

/* Where a value came from, its quality ("exact", "at_least", "estimate" or "unknown"), and its note: for an
 * unknown value, the reason. */
WHICHGPU_API int whichgpu_machine_detail(whichgpu_machine* machine, const char* device, const char* key,
                                         const char** source, const char** quality, const char** note);

/* The document of `whichgpu show --json`, for one device or, with NULL, for all. It asks every source. */
WHICHGPU_API int whichgpu_machine_json(whichgpu_machine* machine, const char* device, const char** json);

/* What became of each source so far. The status is "ok", "absent", "skipped", "failed", "crashed" or
 * "timeout". */
WHICHGPU_API int whichgpu_source_count(whichgpu_machine* machine, int* count);
WHICHGPU_API int whichgpu_source(whichgpu_machine* machine, int index, const char** name, const char** status,
                                 const char** message);
/* Whether the answers come from a recording or a report, and not from this machine. */
WHICHGPU_API int whichgpu_is_replayed(whichgpu_machine* machine, int* replayed);

/* ---- The table of keys. Its texts last for ever. ---- */

WHICHGPU_API int whichgpu_key_count(void);
/* The type is "boolean", "integer", "real", "text", "version" or "triple", and the unit "" where there is
 * none. */
WHICHGPU_API int whichgpu_key(int index, const char** name, const char** type, const char** unit,
                              const char** meaning);

#ifdef __cplusplus
}
#endif

#endif
