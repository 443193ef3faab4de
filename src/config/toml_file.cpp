#include "cgjob/config/toml_file.hpp"

#include <algorithm>
#include <sstream>

#include "cgjob/core/capacity.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::config {
namespace {

// Text from a web page has no-break spaces between its words. Only one that the parser stumbles over is
// replaced, so those in strings stay.
bool mend_no_break_space(std::string& text, toml::source_position at) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    std::size_t offset = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
    for (toml::source_position here{1, 1}; offset < text.size(); ++offset) {
        const bool begins_character = (text[offset] & 0xc0) != 0x80;
        if (!begins_character) continue;
        if (here == at) break;
        here = text[offset] == '\n' ? toml::source_position{here.line + 1, 1}
                                    : toml::source_position{here.line, here.column + 1};
    }
    if (!std::string_view(text).substr(offset).starts_with(no_break_space)) return false;
    text.replace(offset, no_break_space.size(), " ");
    return true;
}

}  // namespace

TomlFile::TomlFile(std::string_view text, std::string name, Errc fault)
    : name_(std::move(name)), fault_(fault) {
    if (const auto fits = capacity::check(text.size(), capacity::file_bytes, "bytes in a file"); !fits)
        fail(fault_, "{}: {}", name_, fits.error().message);
    for (std::string mended(text);;) {
        try {
            root_ = toml::parse(mended);
            return;
        } catch (const toml::parse_error& error) {
            if (!mend_no_break_space(mended, error.source().begin))
                fail_at(error.source(), error.description());
        }
    }
}

void TomlFile::fail_at(const toml::source_region& where, std::string_view what) const {
    fail(fault_, "{}:{}: {}", name_, where.begin.line, what);
}

const toml::table& TomlFile::table(const toml::key& key, const toml::node& node) const {
    if (!node.is_table()) fail_at(key.source(), fmt::format("\"{}\" must be a table", key.str()));
    return *node.as_table();
}

void TomlFile::allow_only(const toml::table& table, std::span<const std::string_view> keys) const {
    for (const auto& [key, node] : table) {
        if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
        const std::string hint = suggestion(key.str(), keys);
        fail_at(key.source(),
                fmt::format("unknown key \"{:.80}\"{}", key.str(),
                            hint.empty() ? fmt::format("; the tables are {}", fmt::join(keys, ", ")) : hint));
    }
}

// A fraction is not taken, as 3.10 would come out as 3.1.
std::string TomlFile::item(const toml::key& key, const toml::node& node) const {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    fail_at(node.source(),
            fmt::format("{}: each value must be a string in quotes, or a whole number", key.str()));
}

OptionValue TomlFile::value(const OptionInfo& option, const toml::key& key, const toml::node& node) const {
    if (const auto* flag = node.as_boolean()) return flag->get();
    if (const auto* number = node.as_integer()) {
        if (option.kind == OptionKind::octal && number->get() > 7 &&
            number->flags() == toml::value_flags::none) {
            fail_at(key.source(),
                    fmt::format(R"({0}: {1} could be decimal or octal; write "{1:03}" for octal)", key.str(),
                                number->get()));
        }
        return number->get();
    }
    if (const auto* number = node.as_floating_point()) return number->get();
    if (const auto* text = node.as_string()) return text->get();

    std::vector<std::string> words;
    if (const auto* list = node.as_array()) {
        for (const auto& element : *list) words.push_back(item(key, element));
        return words;
    }
    if (const auto* pairs = node.as_table(); pairs != nullptr && option.kind == OptionKind::list) {
        for (const auto& [name, element] : *pairs)
            words.push_back(fmt::format("{}={}", name.str(), item(key, element)));
        return words;
    }
    if (node.is_table() || option.name != "at") {
        fail_at(key.source(),
                fmt::format("{}: must be a string, a number, true, false or a list of strings", key.str()));
    }
    std::ostringstream time;
    node.visit([&](const auto& exact) {
        if constexpr (toml::is_chronological<decltype(exact)>) time << exact.get();
    });
    return time.str();
}

}  // namespace cgjob::config
