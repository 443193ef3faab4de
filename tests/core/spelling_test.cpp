#include "cgjob/core/spelling.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <csignal>

#include "cgjob/core/ids.hpp"
#include "core/refusals.hpp"

namespace cgjob::spelling_test {

using test::is_error;

TEST(Durations, HaveEveryUnitOfSystemdTime) {
    const std::vector<std::pair<Duration, std::vector<std::string>>> units = {
        {1us, {"usec", "us", "µs", "μs"}},
        {1ms, {"msec", "ms"}},
        {1s, {"seconds", "second", "sec", "s", ""}},
        {1min, {"minutes", "minute", "min", "m"}},
        {1h, {"hours", "hour", "hr", "h"}},
        {24h, {"days", "day", "d"}},
        {168h, {"weeks", "week", "w"}},
        {2'629'800s, {"months", "month", "M"}},
        {31'557'600s, {"years", "year", "y"}}};
    for (const auto& [length, names] : units) {
        for (const auto& name : names) {
            EXPECT_EQ(must(parse_duration("7" + name)), 7 * length) << name;
            EXPECT_EQ(must(parse_duration("7 " + name)), 7 * length) << name;
        }
    }
}

TEST(Durations, AddUpTermsAndFractions) {
    EXPECT_EQ(must(parse_duration("1h 30min")), 90min);
    EXPECT_EQ(must(parse_duration("55s500ms")), 55'500ms);
    EXPECT_EQ(must(parse_duration("300ms20s 5day")), 300ms + 20s + 120h);
    EXPECT_EQ(must(parse_duration("1y 12month")), 2 * 31'557'600s);
    EXPECT_EQ(must(parse_duration(" 1.5h\r\n")), 90min);
    EXPECT_EQ(must(parse_duration(".1s")), 100ms);
    EXPECT_EQ(must(parse_duration("1min 5")), 65s);
}

TEST(Durations, RoundToZeroOnlyIfTheyAreZero) {
    EXPECT_EQ(must(parse_duration("0")), 0s);
    EXPECT_EQ(must(parse_duration("0.0000001s")), 1us);
}

TEST(Durations, ThatAreMisspelledOrTooLongAreRefused) {
    for (const char* text : {"", " ", "s", "-1s", "1x", "1S", "1.2.3s", ".", "1e3", "nan", "1,5s", "1:30",
                             "5s later", "infinity", "101y", "99999999999999999999999"}) {
        EXPECT_TRUE(is_error(parse_duration(text), Errc::invalid_argument, text)) << text;
    }
}

TEST(Durations, AsLimitsMayBeInfinity) {
    EXPECT_EQ(must(parse_time_limit(" infinity ")), std::nullopt);
    EXPECT_EQ(must(parse_time_limit("2min")), Duration(120s));
    EXPECT_FALSE(parse_time_limit("infinity 1s"));
}

RC_GTEST_PROP(Durations, AreExactToTheMicrosecond, ()) {
    const auto hours = *rc::gen::inRange(0, 800'000);
    const auto microseconds = *rc::gen::inRange(0, 1'000'000);
    RC_ASSERT(must(parse_duration(fmt::format("{}h 3.{:06}s", hours, microseconds))).count() ==
              (hours * 1h + 3s + microseconds * 1us).count());
}

TEST(Sizes, CountInPowersOf1024) {
    const std::vector<std::pair<std::string, std::uint64_t>> sizes = {
        {"0", 0},           {"17", 17},         {"17B", 17},           {"1K", 1024},
        {"512M", 1 << 29},  {"1.5G", 3 << 29},  {" 2 g ", 1ULL << 31}, {"1MiB", 1 << 20},
        {"1T", 1ULL << 40}, {"1P", 1ULL << 50}, {"1M 512K", 3 << 19}};
    for (const auto& [text, bytes] : sizes) EXPECT_EQ(must(parse_size(text)).bytes, bytes) << text;
}

TEST(Sizes, ThatAreMisspelledOrTooLargeAreRefused) {
    for (const char* text : {"", "G", "-1K", "1GB", "1X", "1,5G", "50%", "5000P"}) {
        EXPECT_TRUE(is_error(parse_size(text), Errc::invalid_argument, text)) << text;
    }
}

TEST(Signals, AreReadByNameOrNumberInEitherCase) {
    for (const char* text : {"TERM", "SIGTERM", "sigterm", " term ", "15"}) {
        EXPECT_EQ(must(parse_signal(text)), SIGTERM) << text;
    }
    EXPECT_EQ(must(parse_signal("RTMIN+1")), SIGRTMIN + 1);
    for (const char* text : {"", "0", "-9", "65", "SIG", "TERMINATE", "RTMIN+99"}) {
        EXPECT_TRUE(is_error(parse_signal(text), Errc::invalid_argument)) << text;
    }
}

TEST(Signals, AllHaveANameThatReadsBack) {
    EXPECT_EQ(signal_name(SIGKILL), "KILL");
    for (int number = 1; number <= SIGRTMAX; ++number)
        EXPECT_EQ(must(parse_signal(signal_name(number))), number);
}

TEST(Integers, MustBeWholeAndWithinTheirBounds) {
    EXPECT_EQ(must(parse_integer(" +5 ", 5, 9)), 5);
    EXPECT_EQ(must(parse_integer("9", 5, 9)), 9);
    EXPECT_EQ(must(parse_integer("027", 0, 0777, 8)), 027);
    for (const char* text : {"", "-10", "10", "5.0", "5 5", "0x5", "+-5", "99999999999999999999"}) {
        EXPECT_TRUE(is_error(parse_integer(text, -9, 9), Errc::invalid_argument, "from -9 to 9")) << text;
    }
}

TEST(Flags, TakeTheUsualWords) {
    for (const char* text : {"true", "Yes", "ON", " 1"}) EXPECT_TRUE(must(parse_flag(text))) << text;
    for (const char* text : {"false", "No", "OFF", "0 "}) EXPECT_FALSE(must(parse_flag(text))) << text;
    for (const char* text : {"", "2", "maybe"})
        EXPECT_TRUE(is_error(parse_flag(text), Errc::invalid_argument));
}

TEST(Suggestions, NameTheNearestWordOnlyIfItIsNear) {
    const auto known = std::to_array<std::string_view>({"timeout", "name", "nice", "rm"});
    EXPECT_EQ(suggestion("timeuot", known), "; did you mean \"timeout\"?");
    EXPECT_EQ(suggestion("nace", std::span(known).subspan(2)), "; did you mean \"nice\"?");
    EXPECT_EQ(suggestion("nic", known), "; did you mean \"nice\"?");
    EXPECT_EQ(suggestion("deadline", known), "");
    EXPECT_EQ(suggestion("xy", known), "");
}

TEST(AttemptIds, ReadBackFromTheirSpelling) {
    EXPECT_EQ(to_string(AttemptId{JobId{41}, 2}), "41.2");
    EXPECT_EQ(parse_attempt_id("41.2"), (AttemptId{JobId{41}, 2}));
    for (const char* text : {"", "41", "41.", ".2", "0.1", "1.0", "41.2.tmp", "1.4294967296"}) {
        EXPECT_EQ(parse_attempt_id(text), std::nullopt) << text;
    }
}

RC_GTEST_PROP(Spelling, RefusesAnyBytesInAShortMessage, (const std::string& bytes)) {
    const std::string text = "?" + bytes + std::string(5000, 'x');
    for (const auto& error : {test::error_of(parse_duration(text)), test::error_of(parse_size(text)),
                              test::error_of(parse_signal(text)), test::error_of(parse_flag(text))}) {
        RC_ASSERT((error && error->message.size() < 500));
    }
}

}  // namespace cgjob::spelling_test
