#include "cgjob/core/shell_context.hpp"

namespace cgjob {

void ShellContext::pass(std::string_view script) {
    for (std::size_t at = 0; at < script.size(); ++at) {
        const char character = script[at];
        at += pass_character(script.substr(at));
        previous_ = character;
    }
}

std::size_t ShellContext::pass_character(std::string_view rest) {
    const char character = rest.front();
    const char inside = open_.back();
    if (character == (inside == '+' ? ')' : inside)) {
        if (open_.size() > 1) open_.pop_back();
        return 0;
    }
    if (inside == '\'' || inside == '\n') return 0;
    if (character == '\\') return 1;
    if (rest.starts_with("$((")) {
        open_ += "++";
        return 2;
    }
    const bool unquoted = inside != '"' && inside != '+';
    if (character == '"' || character == '`' || (character == '\'' && unquoted)) open_ += character;
    if (character == '(' && (previous_ == '$' || inside != '"'))
        open_ += inside == '+' && previous_ != '$' ? '+' : ')';
    if (character == '#' && unquoted &&
        std::string_view(" \t\n;&|(").find(previous_) != std::string_view::npos)
        open_ += '\n';
    after_here_document_ = after_here_document_ || (unquoted && rest.starts_with("<<"));
    return 0;
}

bool ShellContext::in_arithmetic() const {
    return open_.back() == '+';
}

Expected<std::string> ShellContext::reference(std::string_view variable) const {
    if (after_here_document_)
        return invalid(
            "a placeholder cannot come after \"<<\"; begin the script with x={{}}; and use $x there");
    if (open_.back() == '"' || in_arithmetic()) return fmt::format("${{{}}}", variable);
    return fmt::format("{0}\"${1}\"{0}", open_.back() == '\'' ? "'" : "", variable);
}

}  // namespace cgjob
