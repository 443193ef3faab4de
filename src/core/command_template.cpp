#include "cgjob/core/command_template.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cgjob/core/capacity.hpp"
#include "cgjob/core/shell_context.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

std::string_view last_component(std::string_view path) {
    while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
    return path.substr(path.rfind('/') + 1);
}

std::string_view without_extension(std::string_view path) {
    const auto start = path.rfind('/') + 1;
    const auto dot = path.rfind('.');
    const bool has_extension = dot != std::string_view::npos && dot > path.find_first_not_of('.', start);
    return has_extension ? path.substr(0, dot) : path;
}

std::string single_quoted(std::string_view text) {
    std::string quoted = "'";
    for (const char byte : text)
        quoted += byte == '\'' ? std::string_view("'\\''") : std::string_view(&byte, 1);
    return quoted + "'";
}

}  // namespace

struct CommandTemplate::Placeholder {
    std::string_view spelling;
    std::string_view variable;  // empty for the number, which is safe as it is
    std::string_view (*part_of)(std::string_view input);
};

std::span<const CommandTemplate::Placeholder> CommandTemplate::placeholders() {
    static constexpr Placeholder all[] = {
        {"{}", "_input", [](std::string_view input) { return input; }},
        {"{.}", "_stem", without_extension},
        {"{/}", "_base", last_component},
        {"{/.}", "_base_stem",
         [](std::string_view input) { return without_extension(last_component(input)); }},
        {"{#}", "", nullptr},
    };
    return all;
}

CommandTemplate::Word CommandTemplate::parse(std::string_view text) {
    const auto placeholder_at = [](std::string_view rest) -> const Placeholder* {
        for (const auto& placeholder : placeholders()) {
            if (rest.starts_with(placeholder.spelling)) return &placeholder;
        }
        return nullptr;
    };
    Word word(1);
    while (!text.empty()) {
        const Placeholder* escaped = text.starts_with('{') ? placeholder_at(text.substr(1)) : nullptr;
        if (escaped != nullptr && text.substr(1 + escaped->spelling.size()).starts_with('}')) {
            word.back().text += escaped->spelling;
            text.remove_prefix(escaped->spelling.size() + 2);
        } else if (const Placeholder* placeholder = placeholder_at(text)) {
            word.back().placeholder = placeholder;
            word.emplace_back();
            text.remove_prefix(placeholder->spelling.size());
        } else {
            word.back().text += text.front();
            text.remove_prefix(1);
        }
    }
    return word;
}

CommandTemplate::CommandTemplate(std::span<const std::string> words, bool shell) {
    for (const auto& text : words) words_.push_back(parse(text));
    if (std::all_of(words_.begin(), words_.end(), [](const Word& word) { return word.size() == 1; })) {
        // After a script's closing newline or semicolon, the input would be a command of its own.
        if (shell && !words_.empty()) {
            std::string& script = words_.back().back().text;
            script.erase(script.find_last_not_of(" \t\r\n") + 1);
            if (script.ends_with(';') && !script.ends_with("\\;")) script.pop_back();
            if (script.ends_with('&') || script.ends_with('|') || script.ends_with('(')) {
                fail(Errc::invalid_argument,
                     "an input that is appended to this script would run as a command; put {{}} where it "
                     "belongs");
            }
        }
        words_.push_back(parse("{}"));
    }
    if (shell) move_inputs_to_variables();
}

void CommandTemplate::move_inputs_to_variables() {
    ShellContext quotes;
    for (Word& word : words_) {
        for (Piece& piece : word) {
            quotes.pass(piece.text);
            if (piece.placeholder == nullptr || piece.placeholder->variable.empty()) continue;
            if (std::find(variables_.begin(), variables_.end(), piece.placeholder) == variables_.end()) {
                variables_.push_back(piece.placeholder);
            }
            if (quotes.in_arithmetic()) numbers_.push_back(piece.placeholder);
            piece.text += must(quotes.reference(piece.placeholder->variable));
            piece.placeholder = nullptr;
        }
        quotes.pass(" ");
    }
}

std::vector<std::string> CommandTemplate::expand(std::string_view input, std::uint64_t number) const {
    for (const Placeholder* used : numbers_) {
        // Some shells run commands that they find in an operand.
        if (!parse_integer(used->part_of(input), INT64_MIN, INT64_MAX)) {
            fail(Errc::invalid_argument, "input {} is used in arithmetic, but is not a whole number", number);
        }
    }
    std::vector<std::string> argv;
    argv.reserve(variables_.size() + words_.size());
    for (const Placeholder* used : variables_) {
        argv.push_back(fmt::format("{}={};", used->variable, single_quoted(used->part_of(input))));
    }
    std::size_t bytes = 0;
    for (const Word& word : words_) {
        std::string& argument = argv.emplace_back();
        for (const auto& [text, placeholder] : word) {
            argument += text;
            if (placeholder == nullptr) continue;
            if (placeholder->part_of != nullptr) {
                argument += placeholder->part_of(input);
            } else {
                argument += std::to_string(number);
            }
            // Many placeholders could make far more of a long input than any command may hold.
            must(capacity::check(bytes + argument.size(), capacity::command_bytes, "bytes in a command"));
        }
        bytes += argument.size();
    }
    return argv;
}

}  // namespace cgjob
