#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(StopDeadline, CGJOB_ALL_INSTANCES);

TEST_P(StopDeadline, ClampsEachJobsGrace) {
    start(4, "[stop]\ntimeout = \"300ms\"\ngrace = \"500ms\"");
    const Id id = submit(kStubborn, {"--grace", "1h"});
    await_marker("ready");
    const Stopwatch stopwatch;
    stop();
    EXPECT_GE(stopwatch.elapsed(), 800ms);
    EXPECT_LT(stopwatch.elapsed(), 4s);
    launch();
    EXPECT_TRUE(has(show(id), {{"result", "interrupted"}, {"escalated", true}}));
}

TEST_P(StopDeadline, HoldsWhenTheDaemonDiesDuringTheStop) {
    start(4, "[stop]\ntimeout = \"3s\"\ngrace = \"200ms\"");
    const pid_t pid = show(submit_running(kStubborn, {"--grace", "1h"})).at("pid");
    begin_stop();
    send_signal(daemon_pid(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return !process_exists(pid); }));
    await_stopped();
    launch();
    EXPECT_TRUE(has(show(1), {{"result", "interrupted"}}));
}

CGJOB_SUITE(StopBounds, Instance::system);

TEST_P(StopBounds, ADrainWithATimeoutLeavesTheRestQueued) {
    start(1, "[stop]\nmode = \"drain\"\ntimeout = \"300ms\"");
    submit_running(kForever);
    submit(": >ran");
    stop();
    EXPECT_FALSE(marked("ran"));
    launch();
    EXPECT_TRUE(has(show(1), {{"result", "interrupted"}}));
    EXPECT_TRUE(has(finished(2), {{"result", "success"}}));
}

TEST_P(StopBounds, AJobThatWasAlreadyStoppingIsClampedToo) {
    start(4, "[stop]\nmode = \"interrupt\"\ntimeout = \"300ms\"");
    const Id id = submit(kStubborn, {"--grace", "1h"});
    await_marker("ready");
    must({"cancel", "--no-wait", str(id)});
    stop();
    launch();
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"signal", "KILL"}}));
}

TEST_P(StopBounds, ABoundedWaitExtendsSystemdsTimeout) {
    drop_in("cgjob.service", "[Service]\nTimeoutStopSec=2s");
    start(4, "[stop]\ntimeout = \"4s\"");
    submit_running(kForever);
    stop();
    EXPECT_EQ(unit_property("Result"), "success");
}

TEST_P(StopBounds, ADrainThatMakesNoProgressDoesNotKeepSystemdQuiet) {
    drop_in("cgjob.service", "[Service]\nTimeoutStopSec=500ms");
    start(4, "[stop]\nmode = \"drain\"");
    submit_running(kForever);
    begin_stop();
    EXPECT_TRUE(eventually([&] { return unit_property("Result") == "timeout"; }));
}

TEST_P(StopBounds, SubmissionsGetTheStoppingErrorAndListenersTheStoppedSignal) {
    start();
    submit_running(kUntilGo);
    Bus bus = connect();
    bus.subscribe();
    restart();
    begin_stop();
    EXPECT_EQ(bus.submit({"true"}).error, "Stopping");
    EXPECT_EQ(bus.call("SubmitBatch", "aasa{sv}", 1, 1, "true", 0).error, "Stopping");
    EXPECT_THAT(bus.signals("Stopped"), IsEmpty());
    go();
    EXPECT_TRUE(eventually([&] { return bus.signals("Stopped").size() == 1; }));
}

CGJOB_SUITE(Logout, Instance::user);

TEST_P(Logout, GivesEvenAnEndlessDrainADeadlineBelowTheManagers) {
    start(4, "[stop]\nmode = \"drain\"");
    submit("trap 'echo term >signalled; exit' TERM; : >ready; " + kUntilGo);
    await_marker("ready");
    const Stopwatch stopwatch;
    output_of({{"systemctl", "stop", fmt::format("user@{}.service", uid_of("alice"))}}, 130s);
    EXPECT_LT(stopwatch.elapsed(), 115s);
    EXPECT_EQ(read_marker("signalled"), "term\n");

    output_of({{"systemctl", "start", fmt::format("user@{}.service", uid_of("alice"))}});
    launch();
    EXPECT_TRUE(has(show(1), {{"result", "interrupted"}}));
}

CGJOB_SUITE(Shutdown, CGJOB_ALL_INSTANCES);

TEST_P(Shutdown, EndsTheJobsEvenIfTheDaemonIsDown) {
    start(4, "[stop]\nmode = \"interrupt\"");
    const pid_t pid = show(submit_running(kForever)).at("pid");
    take_daemon_away();
    if (standalone()) send_signal(supervisor_pid(), SIGKILL);
    ASSERT_TRUE(alive(pid));

    must({"shutdown"});
    EXPECT_FALSE(alive(pid));
    await_stopped();
    launch();
    EXPECT_TRUE(has(finished(1), {{"result", "interrupted"}}));
}

}  // namespace
}  // namespace cgjob::test
