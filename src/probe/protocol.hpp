#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "sources/reader.hpp"

// A helper is started as `whichgpu-helper SOURCE DRIVER`. It greets on one line, before it loads a driver.
// Then it is sent a request on one line, answers with a recording of its one source or with the changes since
// its last answer, and waits for the next.
namespace wg {

std::string write_greeting();
// Releases work together for as long as the protocol's number is the same. An error is a sentence's
// predicate.
Result<> check_greeting(std::string_view line);

std::string write_request(const Request& request);
std::optional<Request> read_request(std::string_view line);

}  // namespace wg
