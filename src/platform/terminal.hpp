#pragma once

#include <optional>

namespace wg::platform {

enum class Stream { output, error };

// Its width in columns, or nothing if the stream is no terminal.
std::optional<int> terminal_width(Stream stream);

}  // namespace wg::platform
