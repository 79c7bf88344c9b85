#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "platform/child.hpp"

namespace wg::measure {

// Where a helper is to make its context.
struct Venue {
    std::string opening;  // the request that makes it
    std::string driver;
    platform::EnvironmentChanges environment;
    std::chrono::milliseconds timeout{};  // for each request
};

// A helper that holds a context. Whatever becomes of it, its memory is free once this object is gone.
class Conversation {
public:
    static Result<Conversation> open(const Venue& venue);
    Conversation(Conversation&& other) noexcept;
    Conversation& operator=(Conversation&&) = delete;
    ~Conversation();

    Result<std::int64_t> ask(std::string_view request, std::int64_t argument = 0);

private:
    Conversation(platform::Child helper, std::chrono::milliseconds timeout)
        : helper_(std::move(helper)), timeout_(timeout) {}
    Result<std::int64_t> exchange(const std::string& line);

    platform::Child helper_;
    std::chrono::milliseconds timeout_;
    bool is_answering_ = true;
};

}  // namespace wg::measure
