#include <algorithm>

#include "cgjob/sys/text.hpp"
#include "cgjob/top/picture.hpp"

namespace cgjob::top {
namespace {

constexpr std::size_t tab_stop = 8;

// As ECMA-48 has them: ESC [, then parameters, then one byte from @ to ~.
std::string without_control_sequences(std::string_view line) {
    std::string text;
    for (auto at = line.find("\x1b["); at != std::string_view::npos; at = line.find("\x1b[")) {
        const auto* end = std::find_if(line.begin() + at + 2, line.end(),
                                       [](char byte) { return byte < ' ' || byte > '?'; });
        if (end == line.end() || *end < '@' || *end > '~') break;
        text += line.substr(0, at);
        line.remove_prefix(end + 1 - line.begin());
    }
    return text.append(line);
}

std::string as_last_seen(std::string_view raw) {
    const std::string plain = without_control_sequences(raw);
    std::string_view line = plain;
    while (line.ends_with('\r')) line.remove_suffix(1);
    line.remove_prefix(line.rfind('\r') + 1);
    std::string text;
    for (auto tab = line.find('\t'); tab != std::string_view::npos; tab = line.find('\t')) {
        const std::string field = sys::printable(line.substr(0, tab));
        text.append(field).append(tab_stop - cli::width_of(field) % tab_stop, ' ');
        line.remove_prefix(tab + 1);
    }
    return text + sys::printable(line);
}

}  // namespace

std::vector<std::string> output_lines(std::string_view output, std::size_t count) {
    std::vector<std::string> lines;
    while (!output.empty() && lines.size() < count) {
        if (output.ends_with('\n')) output.remove_suffix(1);
        const std::size_t start = output.rfind('\n') + 1;
        lines.push_back(as_last_seen(output.substr(start)));
        output = output.substr(0, start);
    }
    std::ranges::reverse(lines);
    return lines;
}

}  // namespace cgjob::top
