#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(DaemonRestart, CGJOB_ALL_INSTANCES);

TEST_P(DaemonRestart, AndCrashLeaveJobsAndTheirClientsGoing) {
    start(1);
    Process runner =
        cgjob_in_background({"run", "--", "sh", "-c", "echo before; " + kUntilGo + "echo after; exit 7"});
    await("the job to print", [&] { return runner.out() == "before\n"; });
    const pid_t pid = in_state(1, "running").at("pid");
    const Id queued = submit("echo >>ran");
    Process waiter = cgjob_in_background({"wait", "1"});
    Process follower = cgjob_in_background({"log", "-f", "1"});
    const pid_t keeper = keeper_pid();

    restart();
    crash_daemon();

    EXPECT_EQ(keeper_pid(), keeper);
    EXPECT_TRUE(alive(pid));
    EXPECT_TRUE(has(show(1), {{"state", "running"}, {"pid", pid}, {"attempt", 1}}));
    EXPECT_TRUE(has(show(queued), {{"state", "queued"}}));
    go();
    EXPECT_TRUE(exited(runner.wait(), 7));
    EXPECT_EQ(runner.out(), "before\nafter\n");
    EXPECT_TRUE(exited(waiter.wait(), 7));
    EXPECT_EQ(follower.wait().out, "before\nafter\n");
    finished(queued);
    EXPECT_EQ(read_marker("ran"), "\n");
}

TEST_P(DaemonRestart, JobsThatEndPrintOrTimeOutMeanwhileGetTheirExactResult) {
    start();
    const Id printer = submit_running(kUntilGo + "seq 100000; echo oops >&2; exit 42");
    const Id killed = submit_running(kUntilGo + "kill -USR1 $$");
    const Id slow = submit_running("echo small; " + kForever, {"--timeout", "4s"});
    const Json pids = column(all_jobs(), "pid");
    take_daemon_away();

    go();
    for (const pid_t pid : pids) await("the jobs to be reaped", [&] { return !process_exists(pid); });
    ASSERT_EQ(daemon_pid(), 0);
    bring_daemon_back();

    EXPECT_TRUE(has(finished(printer), {{"result", "failure"}, {"exit_code", 42}}));
    const Outcome log = cgjob({"log", str(printer)});
    EXPECT_TRUE(log.out == numbered_lines(100000));
    EXPECT_EQ(log.err, "oops\n");
    EXPECT_TRUE(has(finished(killed), {{"result", "signal"}, {"signal", "USR1"}}));
    EXPECT_TRUE(has(finished(slow), {{"result", "timeout"}}));
    EXPECT_EQ(must({"log", str(slow)}), "small\n");
}

TEST_P(DaemonRestart, AHungDaemonIsReplacedAndItsJobsGoOn) {
    Command supervisor = command({"cgjobd", "--standalone"});
    supervisor.env["WATCHDOG_USEC"] = "4000000";
    std::optional<Process> watched;
    if (standalone()) {
        configure(4);
        watched.emplace(supervisor);
        await_accepting();
    } else {
        drop_in("cgjob.service", "[Service]\nWatchdogSec=4");
        start();
    }
    const pid_t hung = daemon_pid();
    const Id id = submit_running(kUntilGo + "exit 8");
    EXPECT_TRUE(exited(run_job(kForever, {"--timeout", "5s"}), 124));
    ASSERT_EQ(daemon_pid(), hung) << "an idle daemon did not feed the watchdog";

    send_signal(hung, SIGSTOP);
    await("the hung daemon to be killed", [&] { return !alive(hung); });
    await_accepting();
    go();
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 8));
}

CGJOB_SUITE(Upgrade, Instance::system, Instance::standalone);

// As a package manager does: a new file under the old name.
void replace_programs() {
    for (const std::string program : {"/usr/bin/cgjobd", "/usr/libexec/cgjob/cgjob-keeper"}) {
        fs::copy_file(program, program + ".new");
        fs::rename(program + ".new", program);
    }
}

TEST_P(Upgrade, RunsTheNewDaemonAndKeepsTheJobs) {
    start();
    const Id id = submit_running(kUntilGo + "exit 9");
    const pid_t pid = show(id).at("pid");
    replace_programs();
    restart();

    EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/exe", daemon_pid())), "/usr/bin/cgjobd");
    EXPECT_TRUE(alive(pid));
    EXPECT_TRUE(exited(run_job("true"), 0));
    go();
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 9));
}

CGJOB_SUITE(DaemonCrash, Instance::system);

TEST_P(DaemonCrash, DoesNotUndoACancel) {
    start();
    const Id id = submit("trap ': >trapped' TERM; : >ready; " + kUntilGo + "exit 0", {"--grace", "1h"});
    await_marker("ready");
    Process cancel = cgjob_in_background({"cancel", str(id)});
    await_marker("trapped");
    crash_daemon();
    in_state(id, "stopping");
    go();
    EXPECT_TRUE(exited(cancel.wait(), 0));
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}}));
}

TEST_P(DaemonCrash, DoesNotCostMapALineOfOutput) {
    start(2);
    Process map = cgjob_in_background(
        {"map", "--", "sh", "-c", "echo {}; if [ {} = 50 ]; then " + kUntilGo + "fi"}, numbered_lines(400));
    await("some output", [&] { return !map.out().empty(); });
    crash_daemon();
    go();
    EXPECT_TRUE(exited(map.wait(), 0));
    EXPECT_THAT(lines_of(map.out()), UnorderedElementsAreArray(lines_of(numbered_lines(400))));
}

CGJOB_SUITE(CrashLoop, Instance::system, Instance::standalone);

TEST_P(CrashLoop, EndsAtTheLimitWithTheJobsStillRunning) {
    start();
    const pid_t pid = show(submit_running(kForever)).at("pid");
    const auto given_up = [&] {
        return standalone() ? supervisor_pid() == 0 : unit_property("ActiveState") == "failed";
    };
    const Stopwatch stopwatch;
    int crashes = 0;
    for (; crashes < 30 && !given_up(); ++crashes) {
        const pid_t old = daemon_pid();
        send_signal(old, SIGKILL);
        await("a new daemon, or none for good",
              [&] { return given_up() || (!alive(old) && manager_property("State") == "accepting"); });
    }
    EXPECT_THAT(crashes, AnyOf(20, 21));
    EXPECT_GE(stopwatch.elapsed(), 19 * 200ms);
    EXPECT_TRUE(alive(pid));
}

}  // namespace
}  // namespace cgjob::test
