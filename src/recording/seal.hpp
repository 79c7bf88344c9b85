#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

// Launchers pass on their tasks' output in pieces, which can end anywhere. So each line of a recording ends
// with its length and a checksum, by which the two parts of a torn line find each other.
namespace wg {

constexpr std::string_view line_mark = "{\"whichgpu\":";

// What `seal` adds to a line, in bytes.
constexpr std::size_t seal_size = 26;
// Adds the member "sum" to the text of a JSON object.
std::string seal(std::string object);

struct RecordedLine {
    enum class State {
        sealed,
        unsealed,  // written or changed by hand, unless `lost_a_head`
        torn,      // its end never came
    };
    std::string_view text;
    std::size_t number = 0;  // of the line in the stream
    State state = State::sealed;
};

// Finds the lines of recordings in the lines of a stream, without labels and other programs' output.
class LineMender {
public:
    using Sink = std::function<void(const RecordedLine&)>;
    explicit LineMender(Sink sink) : sink_(std::move(sink)) {}

    void add(std::string_view line, std::size_t number);
    void finish();
    // Whether a line's end came without its start. Then an unsealed line may be parts of two.
    [[nodiscard]] bool lost_a_head() const { return lost_a_head_; }

private:
    struct Head {
        std::string text;
        std::size_t number = 0;
    };

    void add_piece(std::string_view piece);
    bool take_tail(std::string_view& piece);
    bool joins(const Head& head, std::string_view piece, std::size_t tail_size);
    void keep_head(std::string_view text);

    Sink sink_;
    std::multimap<std::size_t, Head> heads_;  // by their sizes
    std::size_t number_ = 0;
    std::string joined_;
    std::int64_t effort_left_ = 0;  // in bytes summed, so that no input takes quadratic time
    bool lost_a_head_ = false;
};

}  // namespace wg
