#include "platform/replace_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/text.hpp"

namespace wg::platform {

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
    if (fs::exists(former) && fs::is_symlink(file, ignored)) file = fs::canonical(file, ignored);

    fs::path draft = file;
    draft += wg::format(".{:08x}", std::random_device()());
    std::error_code error;
    if (missing_folders == MissingFolders::create) fs::create_directories(file.parent_path(), error);
    if (!error && !(std::ofstream(draft, std::ios::binary) << text << std::flush))
        error.assign(errno, std::generic_category());
    if (!error && fs::exists(former)) fs::permissions(draft, former.permissions(), ignored);
    if (!error) fs::rename(draft, file, error);
    if (!error) return {};
    fs::remove(draft, ignored);
    return refused(error.message());
}

}  // namespace wg::platform
