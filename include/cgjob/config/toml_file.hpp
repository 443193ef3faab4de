#pragma once

#include <toml++/toml.h>

#include <span>
#include <string>
#include <string_view>

#include "cgjob/core/option_table.hpp"

namespace cgjob::config {

// A parsed TOML file whose faults are thrown as "file:line: what".
class TomlFile {
public:
    TomlFile(std::string_view text, std::string name, Errc fault);

    [[nodiscard]] const toml::table& root() const { return root_; }

    [[noreturn]] void fail_at(const toml::source_region& where, std::string_view what) const;

    template <class T>
    T checked(const toml::source_region& where, Expected<T> value) const {
        if (!value) fail_at(where, value.error().message);
        return must(std::move(value));
    }

    [[nodiscard]] const toml::table& table(const toml::key& key, const toml::node& node) const;
    void allow_only(const toml::table& table, std::span<const std::string_view> keys) const;

    template <class Target>
    [[nodiscard]] OptionTexts options(const toml::table& from, OptionTable<Target> table) const {
        OptionTexts texts;
        for (const auto& [key, node] : from) {
            const auto* option = checked(key.source(), find_option(table, key.str()));
            checked(key.source(), add_option(table, texts, key.str(), value(option->info, key, node)));
        }
        return texts;
    }

    // Where the option is a list, a table gives a NAME=VALUE for each of its keys.
    [[nodiscard]] OptionValue value(const OptionInfo& option, const toml::key& key,
                                    const toml::node& node) const;

private:
    [[nodiscard]] std::string item(const toml::key& key, const toml::node& node) const;

    std::string name_;
    Errc fault_;
    toml::table root_;
};

}  // namespace cgjob::config
