#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "binary/region.hpp"

// The containers of host code: ELF, PE and COFF, and static archives.
namespace wg::binary {

using Visitor = std::function<void(std::string_view name, const Region& contents)>;

constexpr std::string_view elf_magic = "\177ELF";
constexpr std::string_view archive_magic = "!<arch>\n";

struct ElfHeader {
    std::uint64_t machine = 0;
    std::uint64_t abi_version = 0;
    std::uint64_t flags = 0;
};

// All zeros for a big-endian file, which no GPU toolchain writes and whose sections are not visited.
ElfHeader read_elf_header(const Region& file);
// A section that takes no room in the file is given as empty.
void visit_elf_sections(const Region& file, const Visitor& visit);

// A Windows program, library or object.
bool is_coff(const Region& file);
// Names are cut to 8 characters in a program or library.
void visit_coff_sections(const Region& file, const Visitor& visit);

void visit_archive_members(const Region& file, const Visitor& visit);

}  // namespace wg::binary
