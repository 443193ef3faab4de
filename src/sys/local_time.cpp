#include "cgjob/sys/local_time.hpp"

#include <glib.h>

#include <memory>

namespace cgjob::sys {
namespace {

using Zone = std::unique_ptr<GTimeZone, void (*)(GTimeZone*)>;

Zone find_zone(const std::string& name) {
    for (const char* identifier :
         {name.empty() ? nullptr : name.c_str(), static_cast<const char*>(nullptr)}) {
        if (GTimeZone* zone = g_time_zone_new_identifier(identifier)) return {zone, g_time_zone_unref};
    }
    return {g_time_zone_new_utc(), g_time_zone_unref};
}

WallTime moment_on(GTimeZone* zone, std::chrono::sys_days day, Duration time_of_day) {
    const Duration local = day.time_since_epoch() + time_of_day;
    gint64 seconds = local / 1s;
    const int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &seconds);
    return WallTime((seconds - g_time_zone_get_offset(zone, interval)) * 1s + local % 1s);
}

}  // namespace

WallTime local_moment(std::optional<std::chrono::year_month_day> date, Duration time_of_day,
                      const std::string& zone, WallTime now) {
    const Zone found = find_zone(zone);
    if (date) return moment_on(found.get(), *date, time_of_day);
    // No zone is more than a day from UTC.
    for (auto day = std::chrono::floor<std::chrono::days>(now) - std::chrono::days(1);;
         day += std::chrono::days(1)) {
        if (const WallTime moment = moment_on(found.get(), day, time_of_day); moment > now) return moment;
    }
}

}  // namespace cgjob::sys
