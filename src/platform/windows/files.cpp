#include "platform/files.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "platform/windows/system.hpp"

namespace wg::platform {
namespace {

// Here these would be folders of the current drive, which any user can make.
bool is_of_linux(std::string_view path) {
    return path.starts_with("/sys/") || path.starts_with("/proc/") || path.starts_with("/dev/");
}

DWORD attributes_of(const std::string& path) {
    return is_of_linux(path) ? INVALID_FILE_ATTRIBUTES : ::GetFileAttributesW(native_path(path).c_str());
}

// Gives the error's number, ERROR_FILE_TOO_LARGE once `take` has had enough, or 0.
DWORD read_pieces(HANDLE file, const std::function<bool(std::string_view)>& take) {
    char chunk[16 * KiB];
    DWORD count = 0;
    while (::ReadFile(file, chunk, sizeof chunk, &count, nullptr)) {
        if (count == 0) return 0;
        if (!take({chunk, count})) return ERROR_FILE_TOO_LARGE;
    }
    const DWORD error = ::GetLastError();
    return error == ERROR_BROKEN_PIPE ? 0 : error;
}

DWORD read_input(const std::string& path, const std::function<bool(std::string_view)>& take) {
    if (path == "-") return read_pieces(::GetStdHandle(STD_INPUT_HANDLE), take);
    // Windows' own word for this is that access is denied.
    if (is_directory(path)) return ERROR_DIRECTORY;
    const Handle file = own(::CreateFileW(native_path(path).c_str(), GENERIC_READ,
                                          FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                          OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN, nullptr));
    return file ? read_pieces(file.get(), take) : ::GetLastError();
}

}  // namespace

Result<> read_in_pieces(const std::string& path, const std::function<bool(std::string_view)>& take) {
    const DWORD error = read_input(path, take);
    if (error == 0 || error == ERROR_FILE_TOO_LARGE) return {};
    return fail(Failure::invalid, "cannot read {}: {}", path == "-" ? "standard input" : printable(path),
                error == ERROR_DIRECTORY ? "it is a directory" : error_text(error));
}

std::optional<std::string> read_attribute(const std::string& path) {
    std::string bytes;
    const auto keep = [&](std::string_view piece) { return bytes.append(piece).size() <= 16 * MiB; };
    if (is_of_linux(path) || path == "-" || read_input(path, keep) != 0) return std::nullopt;
    return std::string(trim(bytes));
}

std::vector<std::string> list_directory(const std::string& path) {
    std::vector<std::string> names;
    if (!is_directory(path)) return names;
    std::error_code error;
    for (std::filesystem::directory_iterator at(native_path(path), error), end; !error && at != end;
         at.increment(error)) {
        names.push_back(narrow(at->path().filename().native()));
    }
    return names;
}

bool is_directory(const std::string& path) {
    const DWORD attributes = attributes_of(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool is_program(const std::string& path) {
    DWORD kind = 0;
    return ::GetBinaryTypeW(native_path(path).c_str(), &kind) != FALSE;
}

// Only Linux's links are asked about.
std::optional<std::string> link_name(const std::string& /*path*/) { return std::nullopt; }

std::error_code write_new_file(const std::string& path, std::string_view text, const std::string& /*like*/) {
    if (std::ofstream(std::filesystem::path(native_path(path)), std::ios::binary) << text << std::flush)
        return {};
    return {errno, std::generic_category()};
}

std::shared_ptr<void> lock_file(const std::string& path) {
    Handle file = own(::CreateFileW(native_path(path).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr,
                                    OPEN_ALWAYS, 0, nullptr));
    OVERLAPPED start{};
    if (file) ::LockFileEx(file.get(), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &start);
    return file;
}

// GPUs have no device files here.
std::optional<Group> group_that_may_use(const std::string& /*path*/) { return std::nullopt; }

Access check_access(const std::string& path) {
    return attributes_of(path) == INVALID_FILE_ATTRIBUTES ? Access::missing : Access::granted;
}

}  // namespace wg::platform
