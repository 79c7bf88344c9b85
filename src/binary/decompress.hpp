#pragma once

#include <cstdint>
#include <string>

#include "base/result.hpp"
#include "binary/region.hpp"

namespace wg::binary {

enum class Compression : std::uint8_t { zlib, zstd, lz4 };

// The first `count` bytes that `packed` stands for, at most 64 KiB. It fails with `unknown` where the system
// lacks the library, which is loaded at run time so that whichgpu starts without it.
Result<std::string> decompress_head(Compression method, const Region& packed, std::size_t count);

}  // namespace wg::binary
