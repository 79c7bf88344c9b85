#pragma once

#include <cstddef>
#include <string>

#ifdef _WIN32
#define FAKE_EXPORT extern "C" __declspec(dllexport)
#else
#define FAKE_EXPORT extern "C" __attribute__((visibility("default")))
#endif

// All that the fakes need from the operating system.
namespace fake {

int process_id();
bool is_running(int pid);
// The path of the library that this code is linked into.
std::string own_path();
// Null if the library does not load, or lacks it.
void* load_function(const std::string& library, const char* name);
// Adds a line to a file that other processes add to as well.
void append_line(const std::string& path, const std::string& line);
// Dies of `signal`, whatever handlers there are, and leaves no core file.
[[noreturn]] void die(int signal);
// Address space that costs nothing until it is touched. Null on failure.
void* map_memory(std::size_t bytes);
void unmap_memory(void* start, std::size_t bytes);

}  // namespace fake
