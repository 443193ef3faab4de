#pragma once

#include <optional>
#include <string_view>

#include "cgjob/core/error.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// A time as people write it. Without a date it is the next such time of day, and without an offset it is
// in the submitter's time zone.
struct CalendarTime {
    std::optional<std::chrono::year_month_day> date;
    Duration time_of_day{};
    std::optional<std::chrono::minutes> utc_offset;
};

// "02:00", "2027-03-01", "2027-03-01 02:00:30", "2027-03-01T02:00:00.5+01:00", "20270301T020000Z".
Expected<CalendarTime> parse_calendar_time(std::string_view text);

}  // namespace cgjob
