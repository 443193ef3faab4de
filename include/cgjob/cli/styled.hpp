#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Text as a terminal shows it. All of it is UTF-8 that has passed sys::printable.
namespace cgjob::cli {

// `faint` is for what goes without saying.
enum class Tone { plain, faint, strong, good, bad, wary, busy };

struct Span {
    std::string text;
    Tone tone = Tone::plain;
};

using Line = std::vector<Span>;

// In a terminal's columns.
std::size_t width_of(std::string_view text);
// No wider than this, and ending in "…" if it was.
std::string cut_to(std::string_view text, std::size_t width);
Line cut_to(Line line, std::size_t width);
// Breaks at spaces. A word that is too wide stays whole.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

// With its newline.
std::string rendered(const Line& line, bool in_colour);

}  // namespace cgjob::cli
