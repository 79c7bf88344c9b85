#include "base/text.hpp"
#include "binary/sections.hpp"

namespace wg::binary {
namespace {

// GNU and Microsoft end a name with a slash, and write a long one as "/offset" into a member of names.
std::string member_name(std::string_view field, const Region& long_names) {
    std::string name(field);
    if (const auto offset = field.starts_with('/') ? parse_unsigned(field.substr(1)) : std::nullopt) {
        name = string_at(long_names.from(*offset).head(256), 0);
        name = name.substr(0, name.find('\n'));
    }
    if (name.ends_with('/')) name.pop_back();
    return name;
}

}  // namespace

void visit_archive_members(const Region& file, const Visitor& visit) {
    constexpr std::size_t header_size = 60;
    Region long_names = file.from(file.size());
    for (Region rest = file.from(archive_magic.size()); rest.size() > 0;) {
        const std::string header = rest.read(0, header_size, "the header of an archive member");
        const std::string_view name = trim(std::string_view(header).substr(0, 16));
        const auto size = parse_unsigned(std::string_view(header).substr(48, 10));
        if (!size || !header.ends_with("`\n")) throw Damaged("the header of an archive member is garbled");
        const Region member = rest.part(header_size, *size, "an archive member");
        rest = rest.from(header_size + *size + *size % 2);

        // BSD writes a long name as "#1/length", and puts it before the contents.
        if (const auto length = name.starts_with("#1/") ? parse_unsigned(name.substr(3)) : std::nullopt) {
            visit(string_at(member.read(0, *length, "the name of an archive member"), 0),
                  member.from(*length));
        } else if (name == "//") {
            long_names = member;
        } else if (name != "/" && name != "/SYM64/") {
            visit(member_name(name, long_names), member);
        }
    }
}

}  // namespace wg::binary
