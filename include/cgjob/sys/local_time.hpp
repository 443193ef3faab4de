#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "cgjob/core/time.hpp"

namespace cgjob::sys {

// The moment that a clock shows this time on this date, or without a date the next that it does. `zone` is as
// in $TZ; if it is empty, or unknown, it is the machine's. A time that summer time skips is the first moment
// after the gap, and one that it repeats is the first of the two.
WallTime local_moment(std::optional<std::chrono::year_month_day> date, Duration time_of_day,
                      const std::string& zone, WallTime now);

}  // namespace cgjob::sys
