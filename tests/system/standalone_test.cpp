#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Standalone, Instance::standalone);

// As in a container: no sign of systemd, and the cgroup v2 tree in an unusual place or nowhere.
Command without_systemd(Command command, const std::string& set_up) {
    command.env.erase("CGJOB_INSTANCE");
    command.env.erase("CGJOB_CGROUP");
    const std::string script =
        "mount -t tmpfs none /run; umount --lazy /sys/fs/cgroup; " + set_up + R"(; exec "$@")";
    command.argv = Words{"unshare", "--mount", "sh", "-ec", script, "sh"} + command.argv;
    return command;
}

TEST_P(Standalone, IsStartedByTheFirstSubmissionAndOutlivesIt) {
    const Id id = submit(kUntilGo + "echo done");
    EXPECT_NE(supervisor_pid(), 0);
    EXPECT_THAT(in_state(id, "running").at("cgroup").get<std::string>(),
                MatchesRegex("/standalone-test/cgjob.slice/standalone-[^/]+/jobs/job-1.1"));
    go();
    EXPECT_EQ(must({"log", "-f", str(id)}), "done\n");
}

TEST_P(Standalone, IsTheDefaultWhereInitIsNotSystemd) {
    const Outcome outcome = run(without_systemd(
        command({"cgjob", "run", "--", "cat", "/proc/self/cgroup"}),
        "mkdir /run/v2; mount -t cgroup2 none /run/v2; echo $$ >/run/v2/standalone-test/cgroup.procs"));
    EXPECT_THAT(outcome.out, ContainsRegex("0::/standalone-test/cgjob.slice/standalone-[^/]+/jobs/job-1.1"))
        << outcome;
}

TEST_P(Standalone, RefusesToRunJobsWithoutACgroup) {
    EXPECT_TRUE(
        refused(run(without_systemd(command({"cgjob", "run", "--", "touch", "ran"}), "true")), "cgroup"));
    EXPECT_FALSE(marked("ran"));
}

TEST_P(Standalone, ServesAnOrdinaryUserWhoWasGivenACgroup) {
    output_of({{"chown", "--recursive", "bob", slice_folder()}});
    Command submission = command({"sh", "-ec", R"(echo $$ >"$0"/cgroup.procs
        exec setpriv --reuid bob --regid bob --clear-groups cgjob run -- id -un)",
                                  slice_folder()});
    submission.env = {
        {"CGJOB_INSTANCE", "standalone"}, {"HOME", "/home/bob"}, {"XDG_STATE_HOME", marker("state")}};
    const Outcome outcome = run(submission);
    EXPECT_EQ(outcome.out, "bob\n") << outcome;
}

TEST_P(Standalone, FirstSubmissionsAtOnceShareOneRunner) {
    const Outcome outcome = shell("seq 8 | xargs -P8 -n1 cgjob submit -- echo | sort -n");
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_EQ(outcome.out, numbered_lines(8));
}

TEST_P(Standalone, DoesNotHoldOnToThePipeOfTheClientThatStartedIt) {
    EXPECT_EQ(shell("cgjob submit -- true 2>&1 3>&1 | tail -n 1").out, "1\n");
}

TEST_P(Standalone, StaysStoppedUntilTheNextSubmission) {
    finished(submit("true"));
    must({"shutdown"});
    await_stopped();
    EXPECT_TRUE(refused(cgjob({"list"})));
    EXPECT_EQ(supervisor_pid(), 0);
    EXPECT_EQ(submit("true"), 2);
}

TEST_P(Standalone, AnyClientRevivesARunnerThatWasKilled) {
    const Id id = submit_running(kForever);
    empty_cgroup(slice_folder());
    EXPECT_TRUE(has(finished(id), {{"result", "interrupted"}}));
}

TEST_P(Standalone, KeepsSlurmsVariablesAndNoSecretOfTheCommandThatStartedIt) {
    output_of(command(
        {"env", "SLURM_CONF=/site/slurm.conf", "HOMEBREW_TOKEN=secret", "cgjob", "run", "--", "true"}));
    EXPECT_THAT(read_file(fmt::format("/proc/{}/environ", daemon_pid())),
                AllOf(HasSubstr("SLURM_CONF=/site/slurm.conf"), Not(HasSubstr("secret"))));
}

TEST_P(Standalone, AStopEndsItsJobsThoughTheStoreCannotBeWritten) {
    const pid_t job = show(submit_running(kForever)).at("pid");
    output_of({{"prlimit", "--fsize=0", "--pid", std::to_string(daemon_pid())}});
    ASSERT_NE(connect().submit({"true"}).error, "");
    const pid_t supervisor = supervisor_pid();
    send_signal(supervisor, SIGTERM);
    await(
        "the runner to give up", [&] { return !alive(supervisor); }, 2 * patience());
    EXPECT_TRUE(eventually([&] { return !alive(job); }));
}

TEST_P(Standalone, JobsOutliveTheSupervisor) {
    const Id id = submit_running(kUntilGo + "exit 9");
    const pid_t supervisor = supervisor_pid();
    send_signal(supervisor, SIGKILL);
    await("the supervisor to be gone", [&] { return !alive(supervisor); });
    go();
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 9));
    EXPECT_TRUE(exited(run_job("true"), 0));
}

}  // namespace
}  // namespace cgjob::test
