
#include <chrono>
#include <filesystem>
#include <random>
#include <thread>

#include "base/text.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"

namespace wg::platform {
namespace {

// Windows replaces no file that is open, as it is for a moment by a reader, another writer or a virus
// scanner.
std::error_code rename_when_closed(const std::filesystem::path& from, const std::filesystem::path& to) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(is_windows ? 3 : 0);
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
        std::error_code error;
        std::filesystem::rename(from, to, error);
        if (error != std::errc::permission_denied || std::chrono::steady_clock::now() >= deadline)
            return error;
    }
}

}  // namespace

Result<> replace_file(const std::string& path, std::string_view text, MissingFolders missing_folders) {
    namespace fs = std::filesystem;
    const auto refused = [&](std::string_view why) {
        return fail(Failure::system, "cannot write {}: {}", printable(path), why);
    };
    std::error_code ignored;
    fs::path file(std::u8string(path.begin(), path.end()));
    const fs::file_status former = fs::status(file, ignored);
    // A rename would put a plain file in the place of /dev/null.
    if (fs::exists(former) && !fs::is_regular_file(former)) return refused("it is not a regular file");
    // A link stays, even one whose target is yet to be made.
    constexpr int most_links = 40;
    for (int links = 0; fs::is_symlink(file, ignored); ++links) {
        if (links == most_links) return refused("it is a loop of symbolic links");
        file = file.parent_path() / fs::read_symlink(file, ignored);
    }

    // Hidden, so that whoever reads the folder passes it over.
    fs::path draft = file.parent_path() / ".";
    draft += file.filename();
    draft += wg::format(".{:08x}", std::random_device()());
    std::error_code error;
    if (missing_folders == MissingFolders::create) fs::create_directories(file.parent_path(), error);
    const std::u8string draft_name = draft.u8string();
    if (!error) error = write_new_file({draft_name.begin(), draft_name.end()}, text, path);
    if (!error) error = rename_when_closed(draft, file);
    if (!error) return {};
    fs::remove(draft, ignored);
    return refused(error.message());
}

}  // namespace wg::platform
