#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// Bounds-checked access to a file's bytes. Every offset and size in a file is taken for a lie until checked.
namespace wg::binary {

// Thrown by the readers of this folder, for a file that breaks its format.
struct Damaged : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class ByteSource {
public:
    virtual ~ByteSource() = default;
    [[nodiscard]] virtual std::uint64_t size() const = 0;
    // Exactly `count` bytes, which lie within `size()`.
    virtual std::string read(std::uint64_t offset, std::size_t count) = 0;
};

class MemorySource final : public ByteSource {
public:
    explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
    std::string read(std::uint64_t offset, std::size_t count) override {
        return std::string(bytes_.substr(offset, count));
    }

private:
    std::string_view bytes_;
};

// A stretch of a source. `what` names the thing sought, for the message if it does not fit.
class Region {
public:
    explicit Region(ByteSource& source) : source_(&source), size_(source.size()) {}

    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t count) const {
        return offset <= size_ && count <= size_ - offset;
    }
    [[nodiscard]] Region part(std::uint64_t offset, std::uint64_t count, std::string_view what) const;
    // All from `offset` on, which is nothing past the end.
    [[nodiscard]] Region from(std::uint64_t offset) const;
    // Refuses more than 32 MiB, so that no file decides how much memory is used.
    [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t count, std::string_view what) const;
    // The first `count` bytes, or all if there are fewer.
    [[nodiscard]] std::string head(std::size_t count) const;
    [[nodiscard]] bool starts_with(std::string_view magic) const { return head(magic.size()) == magic; }
    // Linkers put zeros between the pieces of a section.
    [[nodiscard]] Region without_padding() const;

private:
    ByteSource* source_;
    std::uint64_t start_ = 0;
    std::uint64_t size_;
};

// A little-endian number in a header.
struct Field {
    std::size_t offset;
    std::size_t width;
    [[nodiscard]] std::uint64_t in(std::string_view header) const;
};

// The text that starts at `offset` and ends before a NUL, or empty if that is outside the table.
std::string_view string_at(std::string_view table, std::uint64_t offset);

}  // namespace wg::binary
