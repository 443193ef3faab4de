#include "cgjob/core/calendar.hpp"

#include <algorithm>

#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

class DigitScanner {
public:
    explicit DigitScanner(std::string_view text) : rest_(text) {}

    [[nodiscard]] bool done() const { return rest_.empty(); }
    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] std::size_t digits_ahead() const {
        return std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    }

    bool skip(std::string_view word) {
        if (!rest_.starts_with(word)) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    // Of at most this many digits.
    int number(std::size_t width, int most) {
        const auto digits = rest_.substr(0, std::min(width, digits_ahead()));
        rest_.remove_prefix(digits.size());
        const auto value = parse_integer(digits, 0, most);
        failed_ = failed_ || !value;
        return static_cast<int>(value.value_or(0));
    }

    // The minutes or seconds that follow, with or without a colon.
    std::optional<int> sixtieths() {
        if (!skip(":") && digits_ahead() == 0) return std::nullopt;
        failed_ = failed_ || digits_ahead() < 2;
        return number(2, 59);
    }

private:
    std::string_view rest_;
    bool failed_ = false;
};

std::chrono::year_month_day scan_date(DigitScanner& text) {
    const std::chrono::year year(text.number(4, 9999));
    text.skip("-");
    const std::chrono::month month(text.number(2, 12));
    text.skip("-");
    return {year, month, std::chrono::day(text.number(2, 31))};
}

Duration scan_time_of_day(DigitScanner& text) {
    Duration time = text.number(2, 23) * 1h;
    time += text.sixtieths().value_or(0) * 1min;
    time += text.sixtieths().value_or(0) * 1s;
    if (text.skip(".") || text.skip(",")) {
        for (Duration place = 100ms; text.digits_ahead() > 0; place /= 10) time += text.number(1, 9) * place;
    }
    return time;
}

std::optional<std::chrono::minutes> scan_offset(DigitScanner& text) {
    text.skip(" ");
    if (text.skip("Z") || text.skip("z") || text.skip("UTC")) return 0min;
    const bool west = text.skip("-");
    if (!west && !text.skip("+")) return std::nullopt;
    std::chrono::minutes offset = text.number(2, 23) * 1h;
    offset += text.sixtieths().value_or(0) * 1min;
    return west ? -offset : offset;
}

}  // namespace

Expected<CalendarTime> parse_calendar_time(std::string_view text) {
    text = trimmed(text);
    DigitScanner scanner(text);
    CalendarTime time;
    if (scanner.digits_ahead() == 8 || (scanner.digits_ahead() == 4 && text.substr(4).starts_with('-'))) {
        time.date = scan_date(scanner);
    }
    // A bare number could be an hour, a year or a count of seconds.
    bool clear = time.date || text.find(':') <= 2;
    if (!time.date || !scanner.done()) {
        clear = clear && (!time.date || scanner.skip("T") || scanner.skip("t") || scanner.skip(" "));
        time.time_of_day = scan_time_of_day(scanner);
        time.utc_offset = scan_offset(scanner);
    }
    if (!clear || scanner.failed() || !scanner.done() ||
        (time.date && (!time.date->ok() || time.date->year() < 1970y))) {
        return invalid(R"("{:.80}" is not a time such as 02:00, "2027-03-01 02:00" or 2027-03-01T02:00:00Z)",
                       text);
    }
    return time;
}

}  // namespace cgjob
