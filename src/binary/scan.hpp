#pragma once

#include "base/result.hpp"
#include "binary/code.hpp"
#include "binary/region.hpp"

namespace wg::binary {

// The CUDA and HIP code in a program, library, object, archive, fat binary or cubin. Any other file has no
// units. It reads headers alone, and fails with `invalid`, saying what is wrong, for a damaged file.
Result<Code> scan(ByteSource& file);

// Whether the file is GPU code and nothing else, which a program loads by name.
bool is_bare_gpu_code(ByteSource& file);

}  // namespace wg::binary
