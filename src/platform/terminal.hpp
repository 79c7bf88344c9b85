#pragma once

#include <optional>
#include <string_view>

namespace wg::platform {

enum class Stream { output, error };

// Its width in columns, or nothing if the stream is no terminal.
std::optional<int> terminal_width(Stream stream);

// The text is UTF-8. Standard output is buffered as `stdout` is.
void write_text(Stream stream, std::string_view text);

}  // namespace wg::platform
