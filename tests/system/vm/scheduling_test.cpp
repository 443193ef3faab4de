#include <ctime>

#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(VmScheduling, SchedulingTest, Instance::system);

// To a program, waking from suspend is the same: the wall clock leaps and the monotonic one does not.
void step_wall_clock(std::chrono::seconds distance) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += distance.count();
    ASSERT_EQ(clock_settime(CLOCK_REALTIME, &now), 0);
}

TEST_P(VmScheduling, AStartTimeFollowsTheWallClockWhetherOrNotTheRunnerIsUp) {
    start();
    const auto submit_at = [&](const std::string& distance) {
        return std::stoull(shell("cgjob submit --at \"$(date -d '" + distance + "' '+%F %T')\" -- true").out);
    };
    const Id first = submit_at("1 hour");
    const Id second = submit_at("3 hours");
    const Id third = submit_at("5 hours");
    step_wall_clock(2h);
    // Waiting makes no calls, so only the daemon's own alarm can start the job.
    EXPECT_TRUE(exited(cgjob({"wait", str(first)}), 0));
    waits(second, "start-time");

    stop();
    step_wall_clock(2h);
    launch();
    EXPECT_TRUE(has(finished(second), {{"result", "success"}}));
    waits(third, "start-time");
    step_wall_clock(-4h);
}

TEST_P(VmScheduling, MemoryLimitsCountAgainstTheMachines) {
    start();
    // The machine has 4G.
    const Id first = submit_running(kForever, {"--memory", "3G"});
    const Id second = submit("true", {"--memory", "2G"});
    EXPECT_EQ(waits(second, "resources"), "needs 2048M of memory; held by job 1");
    EXPECT_TRUE(exited(run_job("true", {"--memory", "100M"}), 0));
    EXPECT_TRUE(refused(cgjob({"submit", "--memory", "5G", "--", "true"}), "memory"));
    must({"cancel", str(first)});
    EXPECT_TRUE(has(finished(second), {{"result", "success"}}));
}

}  // namespace
}  // namespace cgjob::test
