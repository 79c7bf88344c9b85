#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sources/reader.hpp"

// A helper is started as `whichgpu-helper SOURCE DRIVER`. It is sent a request on one line, answers with a
// recording of its one source, and waits for the next.
namespace wg {

std::string write_request(const Request& request);
std::optional<Request> read_request(std::string_view line);

}  // namespace wg
