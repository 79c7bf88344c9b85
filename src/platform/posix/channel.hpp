#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>

// A socket joins parent and helper, since unlike a pipe it can be written without SIGPIPE, and hung up even
// while a forked process holds a copy of it.
namespace wg::platform {

constexpr int helper_channel = 3;

inline void send_all(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (count <= 0) return;
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

// False once the other end has closed.
inline bool receive_some(int socket, std::string& bytes) {
    char chunk[16384];
    const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket, chunk, sizeof chunk, 0));
    if (count > 0) bytes.append(chunk, static_cast<std::size_t>(count));
    return count > 0;
}

}  // namespace wg::platform
