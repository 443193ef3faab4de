#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cgjob/core/error.hpp"
#include "cgjob/core/time.hpp"

// Values as people type them. Durations and sizes follow systemd.
namespace cgjob {

struct Size {
    std::uint64_t bytes = 0;

    auto operator<=>(const Size&) const = default;
};

std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);

Expected<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most,
                                     int base = 10);
// Digits, with or without a point.
std::optional<double> parse_decimal(std::string_view text);
Expected<bool> parse_flag(std::string_view text);

// "90s", "1h 30min", "1.5h"; a bare number is seconds.
Expected<Duration> parse_duration(std::string_view text);
// A duration, or "infinity" for none.
Expected<std::optional<Duration>> parse_time_limit(std::string_view text);
// "512M", "1.5G", in powers of 1024; a bare number is bytes.
Expected<Size> parse_size(std::string_view text);

// "TERM", "sigterm", "15" or "RTMIN+1".
Expected<int> parse_signal(std::string_view text);
std::string signal_name(int number);

// `; did you mean "x"?` if one of the known words is a slip of the finger away, else nothing.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

}  // namespace cgjob
