// clinfo --json has the labels of --raw, so it is rewritten as that.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "reports/reading.hpp"

namespace wg::reports {
namespace {

// Reading events, not a tree, keeps what comes before the end of a text that is cut short.
class RawFromJson : public nlohmann::json::json_sax_t {
public:
    Transcript raw;

    bool null() override { return true; }
    bool binary(binary_t& /*bytes*/) override { return true; }
    bool boolean(bool value) override { return add(value ? "true" : "false"); }
    bool number_integer(number_integer_t value) override { return add_number(std::to_string(value)); }
    bool number_unsigned(number_unsigned_t value) override { return add_number(std::to_string(value)); }
    bool number_float(number_float_t /*value*/, const string_t& text) override { return add_number(text); }
    bool string(string_t& value) override { return add(value); }
    bool start_object(std::size_t /*size*/) override { return descend(); }
    bool start_array(std::size_t /*size*/) override { return descend(); }
    bool end_object() override { return ascend(); }
    bool end_array() override { return ascend(); }

    bool key(string_t& name) override {
        after_number_ = false;
        if (name == "online") {
            raw.add("CL_PLATFORM_NAME",
                    platforms_listed_ < platforms_.size() ? platforms_[platforms_listed_] : "");
            raw.add("#DEVICES", "some");
            ++platforms_listed_;
        }
        // A type or a version is an object, whose members count for the label around them.
        if (name.starts_with("CL_")) label_ = name;
        is_skipped_ = name == "raw" || (!name.starts_with("CL_") && name != "type");
        if (name == "offline") offline_depth_ = depth_;
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& token,
                     const nlohmann::json::exception& /*error*/) override {
        // The text ended in the number, which may have been longer.
        if (after_number_ && !token.empty() && is_digit(token.back())) raw.drop_last();
        return false;
    }

    [[nodiscard]] bool has_platforms() const { return !platforms_.empty(); }

private:
    static constexpr int deepest = 32;

    bool add(const std::string& value) {
        after_number_ = false;
        if (is_skipped_ || offline_depth_) return true;
        if (label_ == "CL_PLATFORM_NAME") {
            platforms_.push_back(value);
        } else {
            raw.add(label_, value);
        }
        return true;
    }
    bool add_number(const std::string& digits) {
        add(digits);
        after_number_ = !is_skipped_ && !offline_depth_ && label_ != "CL_PLATFORM_NAME";
        return true;
    }
    bool descend() { return ++depth_ <= deepest; }
    bool ascend() {
        after_number_ = false;
        if (--depth_ == offline_depth_) offline_depth_.reset();
        return true;
    }

    std::vector<std::string> platforms_;
    std::size_t platforms_listed_ = 0;
    std::string label_;
    bool is_skipped_ = true;
    bool after_number_ = false;
    int depth_ = 0;
    std::optional<int> offline_depth_;  // AMD lists chips that it can compile for, and that are not there
};

constexpr std::string_view first_member = "\"platforms\"";

bool starts_clinfo_json(std::string_view line) {
    return trim(line.substr(line.starts_with('{') ? 1 : 0)).starts_with(first_member);
}

void read_clinfo_json(const Fields& output, Reading& reading) {
    // The opening brace may have had a line of its own, which tells no format.
    std::string text = output.first_line().starts_with('{') ? "" : "{";
    for (const Line& line : output.lines()) text.append(line.text).append(line.whole ? "\n" : "");
    RawFromJson events;
    const bool is_whole =
        nlohmann::json::sax_parse(text, &events, nlohmann::json::input_format_t::json, false);
    if (!events.has_platforms()) return;
    reading.says_none = true;
    if (!is_whole) reading.cut_short("its JSON does not end, or is damaged");
    read_clinfo(events.raw.fields(), reading);
}

}  // namespace

constinit const Format clinfo_json_format{"clinfo", Source::opencl,    starts_clinfo_json, read_clinfo_json,
                                          {},       clinfo_cannot_tell};

}  // namespace wg::reports
