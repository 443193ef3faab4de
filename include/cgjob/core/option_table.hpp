#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cgjob/core/error.hpp"

// The machinery behind every set of named settings: job options, queue settings, selectors and the
// config's tables. A table's rows are the only definition of its flags, TOML keys and bus keys.
namespace cgjob {

// Which natural types an option takes besides its command-line spelling.
enum class OptionKind { flag, text, number, octal, list };

// A value as a bus message or a TOML file gives it.
using OptionValue = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>>;

// Options by name in their command-line spelling, which is how they are stored. Only a list has other
// than one word.
using OptionTexts = std::map<std::string, std::vector<std::string>, std::less<>>;

struct OptionInfo {
    std::string_view name;
    OptionKind kind;
    std::string_view placeholder;  // for the value, in help
    std::string_view fallback;     // the default, if there is one
    std::string_view help;         // empty for an option that has no flag
};

template <class Target>
struct Option {
    OptionInfo info;
    // Checks one word and puts it in the target.
    std::function<Expected<>(Target& target, std::string_view word)> apply;
};

template <class Target>
using OptionTable = std::span<const Option<Target>>;

template <class Field, class Value>
Expected<> assign(Field& field, Expected<Value> value) {
    if (!value) return tl::unexpected(std::move(value.error()));
    field = static_cast<Field>(std::move(*value));
    return {};
}

Expected<std::vector<std::string>> spell(const OptionInfo& option, OptionValue value);
Error unknown_option(std::string_view name, std::span<const std::string_view> known);
Error about_option(std::string_view name, Error error);

std::uint64_t size_of(const OptionTexts& texts);
std::string pack_options(const OptionTexts& texts);
OptionTexts unpack_options(std::string_view block);

template <class Target>
Expected<const Option<Target>*> find_option(OptionTable<Target> table, std::string_view name) {
    for (const auto& option : table) {
        if (option.info.name == name) return &option;
    }
    std::vector<std::string_view> known;
    for (const auto& option : table) known.push_back(option.info.name);
    return tl::unexpected(unknown_option(name, known));
}

template <class Target>
Expected<> apply_words(const Option<Target>& option, Target& target, std::span<const std::string> words) {
    for (const auto& word : words) {
        auto applied = option.apply(target, word);
        if (!applied) return tl::unexpected(about_option(option.info.name, std::move(applied.error())));
    }
    return {};
}

// Checks a value and keeps its spelling. A list grows; anything else is replaced.
template <class Target>
Expected<> add_option(OptionTable<Target> table, OptionTexts& texts, std::string_view name,
                      OptionValue value) {
    const auto option = find_option(table, name);
    if (!option) return tl::unexpected(option.error());
    auto words = spell((*option)->info, std::move(value));
    if (!words) return tl::unexpected(about_option(name, std::move(words.error())));
    Target trial;
    if (auto applied = apply_words(**option, trial, *words); !applied) return applied;
    auto& kept = texts[std::string(name)];
    if ((*option)->info.kind != OptionKind::list) kept.clear();
    kept.insert(kept.end(), std::make_move_iterator(words->begin()), std::make_move_iterator(words->end()));
    return {};
}

// The table's defaults, with the given options over them.
template <class Target>
Expected<Target> resolve_options(OptionTable<Target> table, const OptionTexts& texts) {
    Target target;
    for (const auto& option : table) {
        if (!option.info.fallback.empty()) must(option.apply(target, option.info.fallback));
    }
    for (const auto& [name, words] : texts) {
        const auto option = find_option(table, name);
        if (!option) return tl::unexpected(option.error());
        auto applied = apply_words(**option, target, words);
        if (!applied) return tl::unexpected(std::move(applied.error()));
    }
    return target;
}

}  // namespace cgjob
