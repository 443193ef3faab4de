#include "cgjob/manual/scdoc.hpp"

#include <fmt/format.h>

#include "cgjob/core/spelling.hpp"

namespace cgjob::manual {

std::string plain(std::string_view text) {
    std::string markup;
    for (const char letter : trimmed(text)) {
        if (letter == ' ' || letter == '\n') {
            if (!markup.ends_with(' ')) markup += ' ';
            continue;
        }
        const std::string_view special = markup.empty() ? "\\*_-#[]|;`" : "\\*_";
        if (special.find(letter) != std::string_view::npos) markup += '\\';
        markup += letter;
    }
    return markup;
}

std::string bold(std::string_view text) {
    return fmt::format("*{}*", plain(text));
}

std::string underlined(std::string_view text) {
    return fmt::format("_{}_", plain(text));
}

std::string literal_block(std::string_view text) {
    std::string markup = "```\n";
    for (const char letter : text) markup.append(letter == '\\' ? 2 : 1, letter);
    return markup + "\n```\n";
}

std::string entry(std::string_view term, std::string_view explanation) {
    std::string markup = fmt::format("{}\n", term);
    for (const char letter : trimmed(explanation)) {
        if (markup.ends_with('\n') && letter != '\n') markup += '\t';
        markup += letter;
    }
    return markup + (explanation.empty() ? "\n" : "\n\n");
}

}  // namespace cgjob::manual
