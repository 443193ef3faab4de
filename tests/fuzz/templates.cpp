// An input is one input of `map`, then the words of its command, with a NUL between.
#include <algorithm>
#include <optional>

#include "cgjob/core/command_template.hpp"
#include "cgjob/core/shell_context.hpp"
#include "fuzz/targets.hpp"

namespace cgjob::fuzz {
namespace {

using Argv = std::vector<std::string>;

std::string replaced(std::string_view text, char marker, std::string_view value) {
    return fmt::format("{}", fmt::join(split(text, marker), value));
}

// The value that a shell gives `NAME=VALUE;`, or none if anything in it is left unquoted.
std::optional<std::string> assigned_value(std::string_view word) {
    if (!word.ends_with(';')) return std::nullopt;
    word.remove_suffix(1);
    word.remove_prefix(word.find('=') + 1);
    std::string value;
    while (!word.empty()) {
        const bool escaped = word.starts_with("\\'");
        const auto end = escaped ? 1 : word.find('\'', 1);
        if (!escaped && (!word.starts_with('\'') || end == std::string_view::npos)) return std::nullopt;
        value += escaped ? "'" : word.substr(1, end - 1);
        word.remove_prefix(end + 1);
    }
    return value;
}

void check_plain(const Argv& words, std::string input) {
    const CommandTemplate command(words, false);
    const Argv argv = command.expand(input, 7);
    require(argv.size() == words.size() || (argv.size() == words.size() + 1 && argv.back() == input),
            "an input makes no words, unless it is appended as one");

    // Without these, every placeholder but the number stands for the whole input.
    std::erase_if(input, [](char byte) { return byte == '/' || byte == '.'; });
    Argv expected = command.expand(std::string_view("\0", 1), 7);
    for (auto& word : expected) word = replaced(word, '\0', input);
    require(command.expand(input, 7) == expected, "an input goes in as it is, and is not expanded again");
}

void check_under_shell(const Argv& words, const std::string& input) try {
    const CommandTemplate command(words, true);
    const Argv argv = command.expand(input, 7);
    const Argv harmless = command.expand("424242", 7);
    require(argv.size() == harmless.size(), "an input makes no words of a script");
    for (std::size_t at = 0; at < argv.size(); ++at) {
        if (argv[at] == harmless[at]) continue;
        const auto value = assigned_value(argv[at]);
        require(at < 4 && assigned_value(harmless[at]) == "424242", "an input changes only the variables");
        require(value && input.find(*value) != std::string::npos, "a variable is a quoted part of the input");
        require(!argv[at].starts_with("_input=") || value == input, "{} is the whole input");
    }
} catch (const Failure& failure) {
    require_explained(failure.error());
}

void check_context(std::string_view script) {
    ShellContext context;
    context.pass(script);
    const auto reference = context.reference("x");
    if (!reference) return require(script.find("<<") != std::string_view::npos, "only << is refused");
    const bool in_arithmetic = context.in_arithmetic();
    context.pass(*reference);
    require(context.reference("x").value() == *reference && context.in_arithmetic() == in_arithmetic,
            "a reference leaves the quotes as it found them");
}

}  // namespace

void templates(std::string_view input) {
    const Argv parts = split(input, '\0');
    const Argv words(parts.begin() + 1, parts.end());
    check_plain(words, parts.front());
    check_under_shell(words, parts.front());
    check_context(parts.back());
}

}  // namespace cgjob::fuzz
