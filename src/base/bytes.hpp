#pragma once

#include <cstdint>
#include <string>

namespace wg {

constexpr std::int64_t KiB = 1024;
constexpr std::int64_t MiB = 1024 * KiB;
constexpr std::int64_t GiB = 1024 * MiB;
constexpr std::int64_t TiB = 1024 * GiB;

// "79.6 GiB", "480 MiB". Rounds down, so that a figure copied from the screen never asks for too much.
std::string format_bytes(std::int64_t bytes);

}  // namespace wg
