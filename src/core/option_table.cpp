#include "cgjob/core/option_table.hpp"

#include <algorithm>

#include "cgjob/core/overloaded.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

tl::unexpected<Error> wrong_type(OptionKind kind, std::string_view given) {
    switch (kind) {
        case OptionKind::flag:
            return invalid("takes true or false, not {}", given);
        case OptionKind::text:
            return invalid("takes a string, not {}", given);
        case OptionKind::number:
        case OptionKind::octal:
            return invalid("takes a string or a number, not {}", given);
        case OptionKind::list:
            break;
    }
    return invalid("takes a list of strings, not {}", given);
}

}  // namespace

Expected<std::vector<std::string>> spell(const OptionInfo& option, OptionValue value) {
    using Words = std::vector<std::string>;
    const OptionKind kind = option.kind;
    auto words =
        std::visit(Overloaded{[&](bool flag) -> Expected<Words> {
                                  if (kind != OptionKind::flag) return wrong_type(kind, "a boolean");
                                  return Words{flag ? "true" : "false"};
                              },
                              [&](std::int64_t number) -> Expected<Words> {
                                  if (kind == OptionKind::octal) return Words{fmt::format("{:03o}", number)};
                                  if (kind == OptionKind::flag || kind == OptionKind::text)
                                      return wrong_type(kind, "a number");
                                  return Words{std::to_string(number)};
                              },
                              [&](double number) -> Expected<Words> {
                                  if (kind != OptionKind::number) return wrong_type(kind, "a fraction");
                                  return Words{fmt::format("{}", number)};
                              },
                              [&](std::string& word) -> Expected<Words> { return Words{std::move(word)}; },
                              [&](Words& list) -> Expected<Words> {
                                  if (kind != OptionKind::list) return wrong_type(kind, "a list");
                                  return std::move(list);
                              }},
                   value);
    const auto has_nul = [](const std::string& word) { return word.find('\0') != std::string::npos; };
    if (words && std::any_of(words->begin(), words->end(), has_nul)) return invalid("cannot hold a NUL byte");
    return words;
}

Error unknown_option(std::string_view name, std::span<const std::string_view> known) {
    return {Errc::unknown_option, fmt::format("unknown option \"{:.80}\"{}", name, suggestion(name, known))};
}

Error about_option(std::string_view name, Error error) {
    error.message = fmt::format("{}: {}", name, error.message);
    return error;
}

std::uint64_t size_of(const OptionTexts& texts) {
    std::uint64_t bytes = 0;
    for (const auto& [name, words] : texts) {
        for (const auto& word : words) bytes += word.size() + 1;
    }
    return bytes;
}

// "name=word" for each word, or a bare "name" for an empty list.
std::string pack_options(const OptionTexts& texts) {
    std::string block;
    for (const auto& [name, words] : texts) {
        if (words.empty()) block.append(name).push_back('\0');
        for (const auto& word : words) block.append(name).append("=").append(word).push_back('\0');
    }
    return block;
}

OptionTexts unpack_options(std::string_view block) {
    OptionTexts texts;
    for_each_packed(block, [&](std::string_view entry) {
        const auto equals = entry.find('=');
        auto& words = texts[std::string(entry.substr(0, equals))];
        if (equals != std::string_view::npos) words.emplace_back(entry.substr(equals + 1));
    });
    return texts;
}

}  // namespace cgjob
