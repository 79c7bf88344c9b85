#include "support/system.hpp"

#include <csignal>
#include <cstdlib>
#include <fstream>

#ifdef _WIN32

#include <windows.h>

namespace fake {

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

bool is_running(int pid) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(pid));
    if (process == nullptr) return false;
    const bool running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return running;
}

std::string own_path() {
    HMODULE module = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<const char*>(&own_path),
                       &module);
    char path[MAX_PATH] = {};
    GetModuleFileNameA(module, path, MAX_PATH);
    return path;
}

void* load_function(const std::string& library, const char* name) {
    HMODULE module = LoadLibraryA(library.c_str());
    return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

// The C runtime seeks and then writes, and so does Wine, so writers take turns.
void append_line(const std::string& path, const std::string& line) {
    static HANDLE turn = CreateMutexA(nullptr, FALSE, "whichgpu-fakes");
    WaitForSingleObject(turn, INFINITE);
    std::ofstream(path, std::ios::app | std::ios::binary) << line + "\n";
    ReleaseMutex(turn);
}

// A real exception, which would start the debugger of a process that had not prevented it.
void die(int signal) {
    if (signal == SIGSEGV) RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
    std::abort();
}

// Windows counts committed pages against a limit, so only the start of a large block can be touched.
void* map_memory(std::size_t bytes) {
    constexpr std::size_t touchable = std::size_t{64} << 20;
    void* start = VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_READWRITE);
    if (start == nullptr) return nullptr;
    return VirtualAlloc(start, bytes < touchable ? bytes : touchable, MEM_COMMIT, PAGE_READWRITE);
}

void unmap_memory(void* start, std::size_t /*bytes*/) { VirtualFree(start, 0, MEM_RELEASE); }

}  // namespace fake

#else

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <cerrno>

namespace fake {

int process_id() { return getpid(); }

bool is_running(int pid) { return kill(pid, 0) == 0 || errno == EPERM; }

std::string own_path() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&own_path), &info);
    return info.dli_fname;
}

void* load_function(const std::string& library, const char* name) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY);
    return handle != nullptr ? dlsym(handle, name) : nullptr;
}

void append_line(const std::string& path, const std::string& line) {
    std::ofstream(path, std::ios::app) << line + "\n";
}

void die(int signal) {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    std::abort();
}

void* map_memory(std::size_t bytes) {
    void* start =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? nullptr : start;
}

void unmap_memory(void* start, std::size_t bytes) { munmap(start, bytes); }

}  // namespace fake

#endif
