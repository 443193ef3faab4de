#include "cgjob/cli/map_inputs.hpp"

#include <algorithm>

#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {

Expected<std::string> pack_lines(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    std::string inputs;
    inputs.reserve(text.size() + 1);
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    // Spreadsheets on a Mac still save lines that end with a bare CR.
    const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find(line_end));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (line.find('\0') != std::string_view::npos) {
            return invalid(
                "line {} of the input holds a NUL byte; give -0 if NULs end the inputs, or convert "
                "UTF-16 to UTF-8",
                number);
        }
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (!trimmed(line).empty()) inputs.append(line).push_back('\0');
    }
    return inputs;
}

}  // namespace cgjob::cli
