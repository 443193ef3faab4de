#include "cgjob/config/toml_file.hpp"

#include <algorithm>

#include "cgjob/core/spelling.hpp"

namespace cgjob::config {

TomlFile::TomlFile(std::string_view text, std::string name, Errc fault)
    : name_(std::move(name)), fault_(fault) {
    try {
        root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
        fail_at(error.source(), error.description());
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

OptionValue TomlFile::value(const toml::key& key, const toml::node& node) const {
    if (const auto* flag = node.as_boolean()) return flag->get();
    if (const auto* number = node.as_integer()) return number->get();
    if (const auto* number = node.as_floating_point()) return number->get();
    if (const auto* text = node.as_string()) return text->get();
    const auto* list = node.as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous(toml::node_type::string))) {
        fail_at(key.source(),
                fmt::format("{}: must be a string, a number, true, false or a list of strings", key.str()));
    }
    std::vector<std::string> words;
    for (const auto& item : *list) words.push_back(item.as_string()->get());
    return words;
}

}  // namespace cgjob::config
