#include "binary/decompress.hpp"

#include <memory>

#include "base/bytes.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"

namespace wg::binary {
namespace {

// Each fills `plain` from its start, and tells whether it filled all of it.
using Inflate = bool(const platform::Library& library, const std::string& packed, std::string& plain);

bool inflate_zlib(const platform::Library& library, const std::string& packed, std::string& plain) {
    auto* uncompress = library.function<int(char*, unsigned long*, const char*, unsigned long)>("uncompress");
    if (!uncompress) return false;
    constexpr int finished = 0;
    constexpr int output_is_full = -5;
    auto size = static_cast<unsigned long>(plain.size());
    const int status =
        uncompress(plain.data(), &size, packed.data(), static_cast<unsigned long>(packed.size()));
    return (status == finished || status == output_is_full) && size == plain.size();
}

bool inflate_zstd(const platform::Library& library, const std::string& packed, std::string& plain) {
    struct Buffer {
        const void* bytes;
        std::size_t size;
        std::size_t position;
    };
    auto* create = library.function<void*()>("ZSTD_createDStream");
    auto* destroy = library.function<std::size_t(void*)>("ZSTD_freeDStream");
    auto* decompress = library.function<std::size_t(void*, Buffer*, Buffer*)>("ZSTD_decompressStream");
    if (!create || !destroy || !decompress) return false;
    const std::unique_ptr<void, std::size_t (*)(void*)> stream(create(), destroy);
    Buffer input{packed.data(), packed.size(), 0};
    Buffer output{plain.data(), plain.size(), 0};
    if (stream) decompress(stream.get(), &output, &input);
    return output.position == plain.size();
}

bool inflate_lz4(const platform::Library& library, const std::string& packed, std::string& plain) {
    auto* decompress =
        library.function<int(const char*, char*, int, int, int)>("LZ4_decompress_safe_partial");
    const int size = static_cast<int>(plain.size());
    return decompress &&
           decompress(packed.data(), plain.data(), static_cast<int>(packed.size()), size, size) == size;
}

struct Codec {
    const char* posix_name;
    const char* windows_name;
    Inflate* inflate;
};

// In the order of `Compression`.
constexpr Codec codecs[] = {
    {"libz.so.1", "zlib1.dll", inflate_zlib},
    {"libzstd.so.1", "libzstd.dll", inflate_zstd},
    {"liblz4.so.1", "liblz4.dll", inflate_lz4},
};

template <Compression method>
const Result<platform::Library>& library_for() {
    const Codec& codec = codecs[static_cast<std::size_t>(method)];
    // Windows has none of these, so they are sought beside the program.
    static const auto library = platform::Library::load(
        {platform::is_windows ? platform::program_directory().value_or(".") + "\\" + codec.windows_name
                              : codec.posix_name});
    return library;
}

}  // namespace

Result<std::string> decompress_head(Compression method, const Region& packed, std::size_t count) {
    const auto& library = method == Compression::zlib   ? library_for<Compression::zlib>()
                          : method == Compression::zstd ? library_for<Compression::zstd>()
                                                        : library_for<Compression::lz4>();
    if (!library) return fail(Failure::unknown, "{}", library.error().message);
    // zstd gives nothing until it has a whole block, of up to 128 KiB.
    const std::string start = packed.head(160 * KiB);
    std::string plain(count, '\0');
    if (!codecs[static_cast<std::size_t>(method)].inflate(*library, start, plain)) {
        throw Damaged("compressed code does not decompress");
    }
    return plain;
}

}  // namespace wg::binary
