#include "cgjob/core/command_template.hpp"

#include <fmt/format.h>

#include <algorithm>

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

// Follows a script's quotes, to write a variable so that it expands to one word where it stands.
class QuoteTracker {
public:
    void pass(std::string_view script) {
        for (std::size_t at = 0; at < script.size(); ++at) {
            const char byte = script[at];
            const char inside = open_.back();
            if (byte == inside) {
                if (open_.size() > 1) open_.pop_back();
            } else if (inside == '\'') {
                continue;
            } else if (byte == '\\') {
                ++at;
            } else if (byte == '"' || byte == '`' || (byte == '\'' && inside != '"')) {
                open_.push_back(byte);
            } else if (byte == '(' && (inside != '"' || (at > 0 && script[at - 1] == '$'))) {
                open_.push_back(')');
            }
        }
    }

    [[nodiscard]] std::string reference(std::string_view variable) const {
        if (open_.back() == '"') return fmt::format("${{{}}}", variable);
        return fmt::format("{0}\"${1}\"{0}", open_.back() == '\'' ? "'" : "", variable);
    }

private:
    std::string open_ = ")";  // the closing character of each construct that is open
};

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
        }
        words_.push_back(parse("{}"));
    }
    if (shell) move_inputs_to_variables();
}

void CommandTemplate::move_inputs_to_variables() {
    QuoteTracker quotes;
    for (Word& word : words_) {
        for (Piece& piece : word) {
            quotes.pass(piece.text);
            if (piece.placeholder == nullptr || piece.placeholder->variable.empty()) continue;
            if (std::find(variables_.begin(), variables_.end(), piece.placeholder) == variables_.end()) {
                variables_.push_back(piece.placeholder);
            }
            piece.text += quotes.reference(piece.placeholder->variable);
            piece.placeholder = nullptr;
        }
    }
}

std::vector<std::string> CommandTemplate::expand(std::string_view input, std::uint64_t number) const {
    std::vector<std::string> argv;
    argv.reserve(variables_.size() + words_.size());
    for (const Placeholder* used : variables_) {
        argv.push_back(fmt::format("{}={};", used->variable, single_quoted(used->part_of(input))));
    }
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
        }
    }
    return argv;
}

}  // namespace cgjob
