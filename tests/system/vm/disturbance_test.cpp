#include <ctime>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(VmDisturbance, Instance::system);

TEST_P(VmDisturbance, ARestartOfTheBusLosesNoResult) {
    start();
    const Id during = submit_running(kUntilGo + "echo during; exit 4");
    const Id after = submit_running("until [ -e later ]; do sleep 0.2; done; exit 5");
    const Id timed = submit_running(kForever, {"--timeout", "10s"});
    const pid_t pid = show(after).at("pid");

    Process restarting(command({"systemctl", "restart", "dbus.service"}));
    go();
    ASSERT_TRUE(exited(restarting.wait(), 0));
    await_accepting();

    EXPECT_TRUE(has(finished(during), {{"exit_code", 4}}));
    EXPECT_EQ(must({"log", str(during)}), "during\n");
    EXPECT_TRUE(has(show(after), {{"state", "running"}, {"pid", pid}}));
    write_file(marker("later"), "");
    EXPECT_TRUE(exited(cgjob({"wait", str(after)}), 5));
    EXPECT_TRUE(has(finished(timed), {{"result", "timeout"}}));
    EXPECT_NEAR(seconds_between(show(timed), "started_at", "signalled_at"), 10, 2);
}

TEST_P(VmDisturbance, DaemonReexecLosesNoResult) {
    start();
    const Id id = submit_running(kUntilGo + "exit 6");
    const Id timed = submit_running(kForever, {"--timeout", "8s"});
    Process waiter = cgjob_in_background({"wait", str(id)});
    ASSERT_TRUE(exited(systemctl({"daemon-reexec"}), 0));

    EXPECT_TRUE(exited(run_job("true"), 0));
    go();
    EXPECT_TRUE(exited(waiter.wait(), 6));
    EXPECT_TRUE(has(finished(timed), {{"result", "timeout"}}));
    EXPECT_NEAR(seconds_between(show(timed), "started_at", "signalled_at"), 8, 2);
}

void move_clock(std::chrono::seconds distance) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += distance.count();
    ASSERT_EQ(clock_settime(CLOCK_REALTIME, &now), 0);
}

TEST_P(VmDisturbance, MovingTheWallClockMovesNoTimeout) {
    start();
    for (const auto distance : {1h, -1h}) {
        // The job times itself by the uptime, which the wall clock does not touch.
        const Id id = submit_running(
            "trap 'cat /proc/uptime; exit' TERM; cat /proc/uptime; sleep 1000 & wait", {"--timeout", "6s"});
        move_clock(distance);
        EXPECT_TRUE(has(finished(id), {{"result", "timeout"}}));
        const Words uptimes = lines_of(must({"log", str(id)}));
        ASSERT_EQ(uptimes.size(), 2);
        EXPECT_NEAR(std::stod(uptimes[1]) - std::stod(uptimes[0]), 6, 1.5);
    }
}

}  // namespace
}  // namespace cgjob::test
