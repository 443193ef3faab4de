#include <algorithm>
#include <cmath>

#include "cgjob/core/spelling.hpp"
#include "fuzz/targets.hpp"

namespace cgjob::fuzz {
namespace {

// Sums are made in floating point, and each is rounded to a whole unit.
bool is_twice(double sum, double term) {
    return std::abs(sum - 2 * term) <= 2 + sum * 1e-12;
}

bool ends_in_unit(std::string_view text) {
    return trimmed(text).find_last_of("0123456789.") != trimmed(text).size() - 1;
}

}  // namespace

void durations(std::string_view input) {
    const auto duration = parse_duration(input);
    const auto limit = parse_time_limit(input);
    if (!duration) {
        require_explained(duration.error());
        require(limit.has_value() == (trimmed(input) == "infinity"), "a limit is a duration or infinity");
        return;
    }
    constexpr Duration century = 36525 * 24h;
    require(limit && *limit == *duration, "a duration is a limit of the same length");
    require(*duration >= 0s && *duration <= century, "a duration is from 0 to 100 years");
    require((*duration > 0s) == (input.find_first_of("123456789") != std::string_view::npos),
            "only zeros make no time");
    require(parse_duration(fmt::format("{}us", duration->count())).value() == *duration,
            "a duration can be written back");
    require(parse_duration(fmt::format(" {}\n", input)).value() == *duration, "outer spaces do not count");
    if (ends_in_unit(input) && *duration < century / 3) {
        const Duration sum = parse_duration(fmt::format("{0} {0}", trimmed(input))).value();
        require(is_twice(static_cast<double>(sum.count()), static_cast<double>(duration->count())),
                "terms add up");
    }
}

void sizes(std::string_view input) {
    const auto size = parse_size(input);
    const auto in_capitals = parse_size(upper_case(input));
    require(size.has_value() == in_capitals.has_value(), "case does not decide what is a size");
    if (!size) return require_explained(size.error());
    require(*size == *in_capitals, "case does not change a size");
    require(size->bytes <= std::uint64_t{1} << 62, "a size fits a signed integer");
    require(parse_size(std::to_string(size->bytes)).value() == *size, "a size can be written back");
    if (ends_in_unit(input) && size->bytes < std::uint64_t{1} << 60) {
        const Size sum = parse_size(fmt::format("{0} {0}", trimmed(input))).value();
        require(is_twice(static_cast<double>(sum.bytes), static_cast<double>(size->bytes)), "terms add up");
    }
}

}  // namespace cgjob::fuzz
