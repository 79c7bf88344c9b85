#include "support/description.hpp"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <list>
#include <nlohmann/json.hpp>

namespace fake {
namespace {

// Nothing in a fake is ever destroyed, since runtimes call their drivers from exit handlers.
const Node& nothing() {
    static const auto& node = *new Node;
    return node;
}

std::list<Node>& versions() {
    static auto& all = *new std::list<Node>(1);
    return all;
}

Node to_node(const std::string& key, const nlohmann::json& json) {
    Node node{key, !json.is_null()};
    if (json.is_boolean()) node.number = json.get<bool>() ? 1 : 0;
    if (json.is_number()) node.number = json.get<std::int64_t>();
    if (json.is_string()) node.text = json.get<std::string>();
    if (json.is_structured()) {
        for (const auto& item : json.items()) node.items.push_back(to_node(item.key(), item.value()));
    }
    return node;
}

}  // namespace

const Node& Node::operator[](std::string_view name) const {
    for (const Node& item : items) {
        if (item.key == name) return item;
    }
    return nothing();
}

const Node& Node::at(std::int64_t index) const {
    return index >= 0 && index < size() ? items[static_cast<std::size_t>(index)] : nothing();
}

const Node& machine() { return versions().back(); }

void reread_machine() {
    static auto& known = *new std::string;
    const char* path = std::getenv("WHICHGPU_FAKE_MACHINE");
    if (path == nullptr) return;
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    if (text == known) return;
    known = text;
    versions().push_back(to_node("", nlohmann::json::parse(text)));
}

std::string PciAddress::text(const char* pattern) const {
    std::array<char, 32> buffer{};
    std::snprintf(buffer.data(), buffer.size(), pattern, domain, bus, device, function);
    return buffer.data();
}

PciAddress parse_pci(const std::string& text) {
    PciAddress address;
    std::sscanf(text.c_str(), "%x:%x:%x.%x", &address.domain, &address.bus, &address.device,
                &address.function);
    return address;
}

std::string uuid_digits(std::string_view text) {
    if (text.starts_with("GPU-") || text.starts_with("MIG-")) text.remove_prefix(4);
    std::string digits;
    for (const unsigned char letter : text) {
        if (letter == '-') continue;
        if (std::isxdigit(letter) == 0 || digits.size() == 32) break;
        digits += static_cast<char>(std::tolower(letter));
    }
    return digits;
}

std::array<unsigned char, 16> uuid_bytes(std::string_view text) {
    const std::string digits = uuid_digits(text);
    std::array<unsigned char, 16> bytes{};
    for (std::size_t i = 0; i < digits.size() / 2; ++i) {
        bytes.at(i) = static_cast<unsigned char>(std::stoi(digits.substr(2 * i, 2), nullptr, 16));
    }
    return bytes;
}

}  // namespace fake
