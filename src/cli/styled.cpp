#include "cgjob/cli/styled.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>

namespace cgjob::cli {
namespace {

// Takes the first character off the text, and returns its width.
std::size_t take_character(std::string_view& text) {
    const auto first = static_cast<unsigned char>(text.front());
    const gunichar character =
        first < 0x80 ? first : g_utf8_get_char_validated(text.data(), static_cast<gssize>(text.size()));
    if (first < 0x80 || character > 0x10ffff) {
        text.remove_prefix(1);
        return 1;
    }
    text.remove_prefix(g_unichar_to_utf8(character, nullptr));
    if (g_unichar_iszerowidth(character) != FALSE) return 0;
    return g_unichar_iswide(character) != FALSE ? 2 : 1;
}

std::string_view start_within(std::string_view text, std::size_t width) {
    std::size_t used = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t taken = text.size() - rest.size();
        used += take_character(rest);
        if (used > width) return text.substr(0, taken);
    }
    return text;
}

std::string_view graphic_rendition(Tone tone) {
    switch (tone) {
        case Tone::faint:
            return "2";
        case Tone::strong:
            return "1";
        case Tone::good:
            return "32";
        case Tone::bad:
            return "31";
        case Tone::wary:
            return "33";
        case Tone::busy:
            return "36";
        case Tone::plain:
            break;
    }
    return "";
}

}  // namespace

std::size_t width_of(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) width += take_character(text);
    return width;
}

std::string cut_to(std::string_view text, std::size_t width) {
    if (start_within(text, width).size() == text.size()) return std::string(text);
    return width == 0 ? "" : std::string(start_within(text, width - 1)) + "…";
}

Line cut_to(Line line, std::size_t width) {
    for (Span& span : line) {
        const std::size_t wanted = width_of(span.text);
        if (wanted > width) span.text = cut_to(span.text, width);
        width -= std::min(width, wanted);
    }
    return line;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
    std::vector<std::string> lines;
    while (start_within(text, width).size() < text.size()) {
        auto space = text.rfind(' ', start_within(text, width).size());
        if (space == std::string_view::npos) space = text.find(' ');
        if (space == std::string_view::npos) break;
        lines.emplace_back(text.substr(0, space));
        text.remove_prefix(space + 1);
    }
    lines.emplace_back(text);
    return lines;
}

std::string rendered(const Line& line, bool in_colour) {
    std::string text;
    for (const auto& [words, tone] : line) {
        const bool coloured = in_colour && tone != Tone::plain && !words.empty();
        text += coloured ? fmt::format("\x1b[{}m{}\x1b[0m", graphic_rendition(tone), words) : words;
    }
    return text + '\n';
}

}  // namespace cgjob::cli
