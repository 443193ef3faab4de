#include "cgjob/core/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstring>
#include <numeric>
#include <vector>

namespace cgjob {
namespace {

struct Unit {
    std::string_view name;
    double factor;
};

constexpr double second = 1e6, minute = 60 * second, hour = 60 * minute, day = 24 * hour;
constexpr double year = 365.25 * day, month = year / 12;

constexpr Unit time_units[] = {{"", second},       {"us", 1},          {"usec", 1},         {"µs", 1},
                               {"μs", 1},          {"ms", 1e3},        {"msec", 1e3},       {"s", second},
                               {"sec", second},    {"second", second}, {"seconds", second}, {"m", minute},
                               {"min", minute},    {"minute", minute}, {"minutes", minute}, {"h", hour},
                               {"hr", hour},       {"hour", hour},     {"hours", hour},     {"d", day},
                               {"day", day},       {"days", day},      {"w", 7 * day},      {"week", 7 * day},
                               {"weeks", 7 * day}, {"M", month},       {"month", month},    {"months", month},
                               {"y", year},        {"year", year},     {"years", year}};

constexpr Unit size_units[] = {{"", 1},       {"B", 1},        {"K", 0x1p10}, {"KIB", 0x1p10},
                               {"M", 0x1p20}, {"MIB", 0x1p20}, {"G", 0x1p30}, {"GIB", 0x1p30},
                               {"T", 0x1p40}, {"TIB", 0x1p40}, {"P", 0x1p50}, {"PIB", 0x1p50}};

// Adds up terms such as "1h 30min". Only the last term may lack a unit.
std::optional<double> sum_of_terms(std::string_view text, std::span<const Unit> units) {
    text = trimmed(text);
    if (text.empty()) return std::nullopt;
    double sum = 0;
    while (!text.empty()) {
        const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
        const auto number = parse_decimal(digits);
        if (!number) return std::nullopt;
        text = trimmed(text.substr(digits.size()));
        const auto name = text.substr(0, text.find_first_of("0123456789. \t"));
        const auto unit = std::find_if(units.begin(), units.end(), [&](Unit it) { return it.name == name; });
        text = trimmed(text.substr(name.size()));
        if (unit == units.end() || (name.empty() && !text.empty())) return std::nullopt;
        sum += *number * unit->factor;
    }
    return sum;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& letter : upper) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return upper;
}

Expected<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most, int base) {
    text = trimmed(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
    if (error != std::errc() || end != text.end() || number < least || number > most) {
        return invalid("\"{:.80}\" is not a whole number from {} to {}", text, least, most);
    }
    return number;
}

std::optional<double> parse_decimal(std::string_view text) {
    text = trimmed(text);
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const bool plain = text.find_first_not_of("0123456789.") == std::string_view::npos;
    return plain && error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Expected<bool> parse_flag(std::string_view text) {
    const std::string word = upper_case(trimmed(text));
    if (word == "TRUE" || word == "YES" || word == "ON" || word == "1") return true;
    if (word == "FALSE" || word == "NO" || word == "OFF" || word == "0") return false;
    return invalid("\"{:.80}\" is neither true nor false", text);
}

Expected<Duration> parse_duration(std::string_view text) {
    const auto sum = sum_of_terms(text, time_units);
    if (!sum) return invalid("\"{:.80}\" is not a duration such as 90s or \"1h 30min\"", text);
    if (*sum > 100 * year) return invalid("\"{:.80}\" is longer than 100 years", text);
    // A positive time must not round to zero, which can mean "no limit".
    return std::max(std::chrono::round<Duration>(std::chrono::duration<double, std::micro>(*sum)),
                    Duration(*sum > 0 ? 1 : 0));
}

Expected<std::optional<Duration>> parse_time_limit(std::string_view text) {
    if (trimmed(text) == "infinity") return std::optional<Duration>();
    return parse_duration(text).map([](Duration limit) { return std::optional(limit); });
}

Expected<Size> parse_size(std::string_view text) {
    const auto sum = sum_of_terms(upper_case(text), size_units);
    if (!sum) return invalid("\"{:.80}\" is not a size such as 512M or 2G (in powers of 1024)", text);
    if (*sum > 0x1p62) return invalid("\"{:.80}\" is larger than 4096P", text);
    return Size{static_cast<std::uint64_t>(*sum)};
}

Expected<int> parse_signal(std::string_view text) {
    if (const auto number = parse_integer(text, 1, SIGRTMAX)) return static_cast<int>(*number);
    std::string name = upper_case(trimmed(text));
    if (name.starts_with("SIG")) name.erase(0, 3);
    if (name == "IO") return SIGIO;
    if (name == "RTMAX") return SIGRTMAX;
    for (int number = 1; number <= SIGRTMAX; ++number) {
        if (signal_name(number) == name) return number;
    }
    return invalid("\"{:.80}\" is not a signal such as TERM, INT or 9", text);
}

std::string signal_name(int number) {
    if (const char* name = sigabbrev_np(number)) return name;
    if (number == SIGRTMIN) return "RTMIN";
    return number > SIGRTMIN ? fmt::format("RTMIN+{}", number - SIGRTMIN) : std::to_string(number);
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
    std::string_view nearest;
    std::size_t least = 3;
    for (const auto candidate : known) {
        const std::size_t distance = edit_distance(word.substr(0, 80), candidate);
        if (distance < least && distance < candidate.size()) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest.empty() ? std::string() : fmt::format("; did you mean \"{}\"?", nearest);
}

}  // namespace cgjob
