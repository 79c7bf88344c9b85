#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/format.hpp"
#include "model/snapshot.hpp"

namespace wg {

// Adds to a live snapshot what only a diagnosis needs, so that a recording of it is enough for one.
void collect_evidence(Snapshot& snapshot, const std::string& sysroot);

// The names under which it is kept. Recordings hold them, so they never change.
namespace clue {

constexpr const char* container = "container";  // the file that gives it away
constexpr const char* secure_boot = "secure_boot";
constexpr const char* nomodeset = "nomodeset";
constexpr const char* nvidia_module = "nvidia_module";  // its release
constexpr const char* icd_setting = "OCL_ICD_VENDORS";
constexpr const char* stub_folder = "stub_folder";  // in LD_LIBRARY_PATH

// On a report that names its library.
constexpr const char* path_entry = "path_entry";  // of LD_LIBRARY_PATH, which led to it
constexpr const char* release = "release";        // from the name of the file behind it

// The device files that the GPU at this PCI address needs, with spaces between them.
inline std::string files_of(std::string_view pci) { return wg::format("files of {}", pci); }
inline std::string access_to(std::string_view file) { return wg::format("access to {}", file); }
constexpr const char* granted = "granted";
constexpr const char* missing = "missing";
constexpr const char* denied = "denied";
constexpr const char* blocked = "blocked";

// For a denied file whose group may use it.
inline std::string group_of(std::string_view file) { return wg::format("group of {}", file); }
inline std::string group_number_of(std::string_view file) { return wg::format("group number of {}", file); }
inline std::string joined_group_of(std::string_view file) { return wg::format("joined group of {}", file); }

inline std::string stopped(std::int64_t pid) { return wg::format("stopped {}", pid); }

}  // namespace clue
}  // namespace wg
