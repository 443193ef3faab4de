#include "cgjob/core/calendar.hpp"

#include <gtest/gtest.h>

#include "cgjob/sys/local_time.hpp"

namespace cgjob::calendar_test {

using namespace std::chrono;

// Central European time, spelled out so that no zone files are needed.
constexpr const char* berlin = "CET-1CEST,M3.5.0,M10.5.0/3";

WallTime utc(year_month_day date, Duration time) {
    return sys_days(date) + time;
}

WallTime in_berlin(const char* text, WallTime now) {
    const CalendarTime time = must(parse_calendar_time(text));
    return sys::local_moment(time.date, time.time_of_day, berlin, now);
}

TEST(Calendar, ReadsTheUsualSpellings) {
    for (const char* text :
         {"2027-03-01 02:00", "2027-03-01T02:00:00", "20270301T020000", " 2027-3-1 2:00 "}) {
        const CalendarTime time = must(parse_calendar_time(text));
        EXPECT_EQ(time.date, 2027y / March / 1) << text;
        EXPECT_EQ(time.time_of_day, 2h) << text;
        EXPECT_EQ(time.utc_offset, std::nullopt) << text;
    }
    EXPECT_EQ(must(parse_calendar_time("23:59:58.25")).time_of_day, 23h + 59min + 58s + 250ms);
    EXPECT_EQ(must(parse_calendar_time("2027-03-01T02:00:00-05:30")).utc_offset, -330min);
    EXPECT_EQ(must(parse_calendar_time("2027-03-01 02:00 +0100")).utc_offset, 60min);
    EXPECT_EQ(must(parse_calendar_time("2027-03-01T02:00Z")).utc_offset, 0min);
}

TEST(Calendar, RefusesWhatIsAmbiguousOrDoesNotExist) {
    for (const char* text : {"", "2", "0200", "2027", "24:00", "02:60", "2:5", "2027-02-29", "2027-13-01",
                             "01/02/2027", "02:00pm", "tomorrow", "2027-03-01T"}) {
        EXPECT_FALSE(parse_calendar_time(text)) << text;
    }
}

TEST(Calendar, ATimeOfDayIsTheNextOneWhateverSummerTimeDoes) {
    EXPECT_EQ(in_berlin("02:00", utc(2027y / March / 1, 30min)), utc(2027y / March / 1, 1h));
    EXPECT_EQ(in_berlin("02:00", utc(2027y / March / 1, 1h)), utc(2027y / March / 2, 1h));
    EXPECT_EQ(in_berlin("09:00", utc(2027y / March / 27, 12h)), utc(2027y / March / 28, 7h));
    EXPECT_EQ(in_berlin("09:00", utc(2027y / October / 30, 12h)), utc(2027y / October / 31, 8h));
}

TEST(Calendar, ASkippedTimeIsTheEndOfTheGapAndARepeatedOneItsFirstPass) {
    EXPECT_EQ(in_berlin("2027-03-28 02:30", {}), utc(2027y / March / 28, 1h));
    EXPECT_EQ(in_berlin("2027-10-31 02:30", {}), utc(2027y / October / 31, 30min));
}

}  // namespace cgjob::calendar_test
