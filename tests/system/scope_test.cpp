#include <set>

#include "system/support/placement.hpp"

namespace cgjob::test {
namespace {

class ScopeUnit : public PlacedTest {
protected:
    std::string scopes() const {
        return systemctl({"list-units", "--all", "--no-legend", "cgjob-*.scope"}).out;
    }
};
CGJOB_PLACEMENT(Scoped, ScopeUnit, CGJOB_SYSTEMD_INSTANCES);

TEST_P(ScopeUnit, SystemctlDescribesAJobUntilItIsFinished) {
    start();
    const Id id = submit_running(kUntilGo + ": swordfish", {"--env", "WORD=swordfish"});
    EXPECT_THAT(show(id).at("cgroup").get<std::string>(), HasSubstr("/cgjob.slice/cgjob-1-1.scope/"));
    const Outcome status = systemctl({"status", "cgjob-1-1.scope"});
    EXPECT_TRUE(exited(status, 0));
    EXPECT_THAT(status.out, AllOf(HasSubstr("cgjob job 1, attempt 1"), HasSubstr("job-1.1")));
    EXPECT_THAT(systemctl({"show", "cgjob-1-1.scope"}).out, Not(HasSubstr("swordfish")));
    go();
    must({"wait", str(id)});
    EXPECT_FALSE(fs::exists(slice_folder() / "cgjob-1-1.scope"));
    EXPECT_EQ(scopes(), "");
}

TEST_P(ScopeUnit, SystemctlStopGivesTheStopSequence) {
    start();
    const Id id = submit("trap ': >asked' USR1; : >ready; while :; do sleep 0.02; done",
                         {"--stop-signal", "USR1", "--grace", "300ms"});
    await_marker("ready");
    ASSERT_TRUE(exited(systemctl({"stop", "cgjob-1-1.scope"}), 0));
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"result", "cancelled"}, {"signal", "KILL"}, {"escalated", true}}));
    EXPECT_GE(seconds_between(job, "signalled_at", "exited_at"), 0.29);
    EXPECT_TRUE(job.at("cpu_usec").is_number());
    EXPECT_TRUE(marked("asked"));
    EXPECT_EQ(scopes(), "");
}

TEST_P(ScopeUnit, SystemctlKillIsOnlyASignal) {
    start();
    for (const std::string signal : {"TERM", "KILL"}) {
        const Id id = submit_running(kForever);
        const std::string unit = fmt::format("cgjob-{}-1.scope", id);
        ASSERT_TRUE(exited(systemctl({"kill", "--signal", "CONT", unit}), 0));
        must({"run", "--scope", "--rm", "--", "true"});
        systemctl({"kill", "--signal", signal, unit});
        EXPECT_TRUE(has(finished(id), {{"result", "signal"}, {"signal", signal}}));
    }
    EXPECT_EQ(scopes(), "");
}

TEST_P(ScopeUnit, TwoHundredInstantJobsLeaveNone) {
    start(8);
    EXPECT_TRUE(exited(shell("seq 200 | cgjob map --scope -- true", 3 * patience()), 0));
    EXPECT_EQ(scopes(), "");
    for (const Json& job : all_jobs()) EXPECT_GT(job.at("cpu_usec"), 0);
}

TEST_P(ScopeUnit, JobsCancelledAsTheyStartLeaveNone) {
    start(20);
    EXPECT_TRUE(exited(shell("seq 20 | cgjob map --detach --scope -- sleep 1000 && cgjob cancel 1-20"), 0));
    EXPECT_EQ(column(all_jobs(), "result"), Json(20, "cancelled"));
    EXPECT_EQ(scopes(), "");
}

TEST_P(ScopeUnit, AKilledKeeperLeavesNoneEvenWithNoDaemon) {
    start();
    const pid_t pid = show(submit_running(kStubborn)).at("pid");
    take_daemon_away();
    send_signal(keeper_pid(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return scopes().empty(); }));
    EXPECT_FALSE(alive(pid));
}

TEST_P(ScopeUnit, KeepersKilledAmongStartsLeaveNone) {
    start(8);
    must({"map", "--detach", "--scope", "--", "sh", "-c", "echo {} >>ran"}, numbered_lines(100));
    for (const std::size_t count : {10, 30, 50}) {
        await("more jobs to run", [&] { return lines_of(read_marker("ran")).size() >= count; });
        crash_keeper();
    }
    await_all_finished();
    EXPECT_THAT(column(all_jobs(), "result"), Each(AnyOf("success", "interrupted")));
    const Words ran = lines_of(read_marker("ran"));
    EXPECT_EQ(std::set(ran.begin(), ran.end()).size(), ran.size());
    EXPECT_TRUE(eventually([&] { return scopes().empty(); })) << scopes();
}

TEST_P(ScopeUnit, ANewKeeperEmptiesOneThatLostItsPlaceholderToo) {
    start();
    const Id id = submit_running(kStubborn);
    const pid_t pid = show(id).at("pid");
    send_signal(processes_in(slice_folder() / "cgjob-1-1.scope/placeholder").at(0), SIGKILL);
    crash_keeper();
    EXPECT_TRUE(has(finished(id), {{"result", "interrupted"}}));
    EXPECT_FALSE(alive(pid));
    EXPECT_EQ(scopes(), "");
}

TEST_P(ScopeUnit, ADrainStillStartsThem) {
    start(1, "[stop]\nmode = \"drain\"");
    submit_running(kUntilGo);
    submit("cat /proc/self/cgroup >ran");
    begin_stop();
    go();
    await_stopped();
    EXPECT_THAT(read_marker("ran"), HasSubstr("/cgjob-2-1.scope/"));
}

// A user's manager ends as the machine's does: with a stop job for every unit at once.
class ManagerExit : public PlacedTest {};
CGJOB_PLACEMENT(Scoped, ManagerExit, Instance::user);

TEST_P(ManagerExit, LeavesScopesToTheRunnersStopMode) {
    start(2, "[stop]\nmode = \"drain\"\ntimeout = \"6s\"");
    const Id finishing = submit_running(kUntilGo);
    const Id endless = submit_running(kForever);
    const Id queued = submit("true");
    Process restarting({{"systemctl", "restart", fmt::format("user@{}.service", uid_of("alice"))}});
    await("the stop to begin", [&] { return manager_property("State") == "closing"; });
    go();
    ASSERT_TRUE(exited(restarting.wait(), 0));

    launch();
    EXPECT_TRUE(has(show(finishing), {{"result", "success"}}));
    EXPECT_TRUE(has(show(endless), {{"result", "interrupted"}, {"signal", "TERM"}}));
    EXPECT_TRUE(has(show(queued), {{"result", "success"}}));
    EXPECT_GT(seconds_between(show(endless), "started_at", "signalled_at"), 6);
    EXPECT_LT(show(queued).at("finished_at"), show(endless).at("signalled_at"));
}

}  // namespace
}  // namespace cgjob::test
