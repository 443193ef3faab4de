#include <fmt/chrono.h>

#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(StartOrder, SchedulingTest, Instance::system);

TEST_P(StartOrder, IsByPriorityThenByArrivalEvenAfterARestart) {
    start(1);
    submit_running(kUntilGo);
    for (const char* priority : {"0", "5", "-1", "5", "0"}) submit(kSignIn, {"--priority", priority});
    connect().submit({"sh", "-c", kSignIn}, {{"priority", "3"}, {"cwd", work_folder()}});
    must({"edit", "6", "--priority", "9"});
    restart();
    go();
    await_all_finished();
    EXPECT_EQ(order(), "6\n3\n5\n7\n2\n4\n");
}

TEST_P(StartOrder, AHeldJobIsPassedOverUntilItIsReleased) {
    start(1);
    submit_running(kUntilGo);
    const Id born_held = submit(kSignIn, {"--hold"});
    const Id held = submit(kSignIn, {"--name", "later"});
    const Id held_by_bus = submit(kSignIn);
    const Id free = submit(kSignIn);
    EXPECT_EQ(must({"hold", "--json", "--name", "later"}), "{\"held\":1}\n");
    EXPECT_EQ(connect().call("HoldJobs", "a{sv}", 1, "ids", "s", "4").at(0), 1);
    EXPECT_TRUE(refused(cgjob({"hold", "1", str(free)}), "job 1 is running"));
    EXPECT_EQ(connect().call("HoldJobs", "a{sv}", 1, "ids", "s", "1").error, "WrongState");
    restart();
    go();
    finished(free);
    EXPECT_THAT(waits(born_held, "held"), HasSubstr("cgjob release 2"));
    EXPECT_THAT(must({"list"}), HasSubstr("queued (held)"));

    EXPECT_EQ(connect().call("ReleaseJobs", "a{sv}", 1, "ids", "s", "4").at(0), 1);
    finished(held_by_bus);
    must({"release", str(held), str(born_held)});
    await_all_finished();
    EXPECT_EQ(order(), "5\n4\n2\n3\n");
}

TEST_P(StartOrder, ADelayAndAStartTimeAreKeptThroughARestart) {
    start();
    const auto soon = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()) + 2;
    const std::string at = fmt::format("{:%FT%T}", fmt::gmtime(soon));
    const Id timed = submit("true", {"--at", at + "Z"});
    const Id delayed = connect().submit({"true"}, {{"delay", "1500ms"}}).at(0);
    const Id tomorrow = submit("true", {"--delay", "1d"});
    restart();
    EXPECT_GE(finished(timed).at("started_at").get<std::string>(), at);
    EXPECT_GE(seconds_between(finished(delayed), "submitted_at", "started_at"), 1.49);
    waits(tomorrow, "start-time");
    EXPECT_TRUE(exited(run_job("true", {"--at", "2001-01-01 00:00"}), 0));
}

TEST_P(StartOrder, AStartTimeIsInTheSubmittersZoneWithItsSummerTime) {
    start();
    const auto starts = [&](const std::string& at) {
        const Outcome outcome = shell("TZ=CET-1CEST,M3.5.0,M10.5.0/3 cgjob submit --at '" + at + "' -- true");
        return waits(std::stoull(outcome.out), "start-time");
    };
    EXPECT_EQ(starts("2090-01-15 02:00"), "starts at 2090-01-15 01:00:00 UTC");
    EXPECT_EQ(starts("2090-07-15 02:00"), "starts at 2090-07-15 00:00:00 UTC");
    EXPECT_EQ(starts("2090-07-15T02:00:00-05:00"), "starts at 2090-07-15 07:00:00 UTC");
    // The first night has no 02:30, and the second has two.
    EXPECT_EQ(starts("2090-03-26 02:30"), "starts at 2090-03-26 01:00:00 UTC");
    EXPECT_EQ(starts("2090-10-29 02:30"), "starts at 2090-10-29 00:30:00 UTC");
    EXPECT_THAT(starts("02:00"), ContainsRegex(" 0[01]:00:00 UTC"));
    EXPECT_TRUE(refused(cgjob({"submit", "--at", "01/02/2090", "--", "true"}), "2027-03-01"));
}

}  // namespace
}  // namespace cgjob::test
