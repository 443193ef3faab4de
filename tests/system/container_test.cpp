#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

// `cgjobd --standalone` as the first process of new pid, mount and cgroup namespaces, with no sign of
// systemd.
class ContainerTest : public RunnerTest {
protected:
    Command container(const std::string& cgroup_mode = "rw") const {
        const std::string inside = fmt::format(R"(mount -t tmpfs none /run
            umount --lazy /sys/fs/cgroup
            mount -t cgroup2 none /sys/fs/cgroup
            mount -o remount,bind,{} /sys/fs/cgroup
            exec cgjobd --standalone)",
                                               cgroup_mode);
        return unconfigured({"sh", "-ec", R"(echo $$ >"$0"/cgroup.procs
            exec unshare --pid --fork --kill-child --mount-proc --cgroup sh -ec "$1")",
                             slice_folder(), inside});
    }

    // As `docker exec` would.
    Outcome run_inside(const Words& argv) const {
        return run(
            unconfigured(Words{"nsenter", "--all", "--wd=.", "--target", str(supervisor_pid())} + argv));
    }

private:
    Command unconfigured(Words argv) const {
        Command result = command(std::move(argv));
        result.env.erase("CGJOB_INSTANCE");
        result.env.erase("CGJOB_CGROUP");
        return result;
    }
};

CGJOB_SUITE_OF(Container, ContainerTest, Instance::standalone);

TEST_P(Container, RunsJobsAndReapsOrphansAsItsFirstProcess) {
    const Process first(container());
    await_accepting();
    const pid_t init = supervisor_pid();
    EXPECT_THAT(process_status(init, "NSpid"), EndsWith("\t1"));
    const Outcome job = run_inside({"cgjob", "run", "--", "cat", "/proc/self/cgroup"});
    EXPECT_THAT(job.out, ContainsRegex("0::/cgjob.slice/standalone-[^/]+/jobs/job-1.1")) << job;

    const auto usual_children = children_of(init);
    ASSERT_TRUE(exited(run_inside({"sh", "-c", "for n in 1 2 3; do (" + kUntilGo + ") & done"}), 0));
    EXPECT_EQ(children_of(init).size(), usual_children.size() + 3);
    go();
    EXPECT_TRUE(eventually([&] { return children_of(init) == usual_children; }));
}

TEST_P(Container, KeepsJobsThroughACrashOfTheDaemonAndLetsThemFinishOnTerm) {
    configure(1);
    Process first(container());
    await_accepting();
    const Id running = submit_running(kUntilGo + "echo whole");
    const Id queued = submit("true");
    crash_daemon();

    begin_stop();
    EXPECT_TRUE(first.running());
    go();
    EXPECT_TRUE(exited(first.wait(), 0));
    EXPECT_FALSE(populated(slice_folder()));

    const Process second(container());
    await_accepting();
    EXPECT_TRUE(has(show(running), {{"result", "success"}}));
    EXPECT_EQ(must({"log", str(running)}), "whole\n");
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
}

TEST_P(Container, StopsOnTheSignalThatIsMeantForSystemd) {
    Process first(container());
    await_accepting();
    send_signal(supervisor_pid(), SIGRTMIN + 3);
    EXPECT_TRUE(exited(first.wait(), 0));
}

TEST_P(Container, ThatWasKilledHasInterruptedItsJobs) {
    Process first(container());
    await_accepting();
    const Id id = submit_running(kForever);
    send_signal(supervisor_pid(), SIGKILL);
    first.wait();

    const Process second(container());
    await_accepting();
    EXPECT_TRUE(has(finished(id), {{"result", "interrupted"}}));
}

TEST_P(Container, WithAReadOnlyCgroupSaysWhatItNeeds) {
    const Outcome outcome = run(container("ro"));
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_THAT(outcome.err, HasSubstr("mount /sys/fs/cgroup read-write"));
}

}  // namespace
}  // namespace cgjob::test
