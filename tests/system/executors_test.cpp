// What must be the same whether the keeper runs a job or Slurm does.
#include "system/support/cluster.hpp"

namespace cgjob::test {
namespace {

CGJOB_CLUSTER_SUITE(Executor);
CGJOB_RUN_AS(Local, Executor, Instance::user);
CGJOB_RUN_AS(Slurm, Executor, Instance::user);

TEST_P(Executor, PassesOnOutputAndExitStatus) {
    start();
    const Outcome outcome = run_job({}, {"sh", "-c", "echo out; echo err >&2; exit 7"});
    EXPECT_TRUE(exited(outcome, 7));
    EXPECT_EQ(outcome.out, "out\n");
    EXPECT_THAT(outcome.err, StartsWith("err\n"));
    const Json job = show(1);
    EXPECT_EQ(job.at("result"), "failure");
    EXPECT_EQ(job.at("exit_code"), 7);
    EXPECT_LE(job.at("started_at"), job.at("exited_at"));
    EXPECT_GT(job.at("cpu_usec"), 0);
    EXPECT_TRUE(eventually([&] { return files_containing(state_folder() / "output", "out").empty(); }));
}

TEST_P(Executor, GivesArgumentsAndEnvironmentByteForByte) {
    start();
    const std::string odd = "a b,'\"\\\n$(touch hit)`touch hit`%j\xff\n#SBATCH --wrap";
    const Outcome outcome =
        run_job({"--env", "ODD=" + odd, "--name", "; touch hit"},
                {"sh", "-c", R"(printf '%s|' "$@" "$ODD" "$CGJOB_ID")", "sh", odd, "", "-x"});
    EXPECT_EQ(outcome.out, odd + "||-x|" + odd + "|1|");
    EXPECT_FALSE(marked("hit"));
}

TEST_P(Executor, GivesTheFolderUmaskInputAndACleanProcess) {
    start();
    write_file(marker("sub/input"), "from the file\n");
    const Outcome outcome =
        run_job({"--cwd", "sub", "--umask", "027", "--stdin", "sub/input"},
                {"sh", "-c",
                 "pwd; umask; cat; id -un; ls /proc/$$/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"});
    EXPECT_THAT(lines_of(outcome.out),
                ElementsAre(marker("sub").string(), "0027", "from the file", "alice", "0", "1", "2",
                            "SigBlk:\t0000000000000000", "SigIgn:\t0000000000000000"));
}

TEST_P(Executor, TellsWhyAJobCouldNotStartOrDied) {
    start();
    const Id no_program = std::stoull(must({"submit", "--queue", "work", "--", "no-such-program"}));
    const Id no_folder = submit("true", {"--cwd", "/no/such/folder"});
    const Id killed = submit("kill -KILL $$");
    EXPECT_TRUE(exited(cgjob({"wait", str(no_program)}), 127));
    EXPECT_THAT(show(no_program).at("detail"), HasSubstr("no such program \"no-such-program\""));
    EXPECT_EQ(result_of(no_folder), "spawn-failed");
    EXPECT_EQ(result_of(killed), "signal");
    EXPECT_EQ(show(killed).at("signal"), "KILL");
}

TEST_P(Executor, KeepsLargeOutputWhole) {
    start();
    const Id id = submit("seq 600000");
    EXPECT_EQ(result_of(id), "success");
    EXPECT_TRUE(must({"log", str(id)}) == numbered_lines(600000));
}

TEST_P(Executor, LetsOutputBeFollowed) {
    start();
    const Id id = submit("echo first; " + kUntilGo + "echo last");
    Process follower = cgjob_in_background({"log", "-f", str(id)});
    await("the first line", [&] { return follower.out() == "first\n"; });
    go();
    EXPECT_EQ(follower.wait().out, "first\nlast\n");
}

TEST_P(Executor, StopsAJobAtItsTimeoutAndKillsOneThatStays) {
    start();
    const Id id = submit(kStubborn, {"--timeout", "1s", "--grace", "200ms"});
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 124));
    EXPECT_EQ(show(id).at("escalated"), true);
}

TEST_P(Executor, CancelsWithTheStopSignalAndLeavesNoProcess) {
    start();
    const Id id = submit_ready(
        "(setsid sleep 1000 & echo $! >child); trap 'echo bye; exit 0' USR1; : >ready; sleep 1000 & wait",
        {"--stop-signal", "USR1"});
    const pid_t child = await_pid("child");
    must({"cancel", str(id)});
    EXPECT_FALSE(fs::exists(fmt::format("/proc/{}", child)));
    const Json job = show(id);
    EXPECT_EQ(job.at("result"), "cancelled");
    EXPECT_EQ(job.at("exit_code"), 0);
    EXPECT_EQ(must({"log", str(id)}), "bye\n");
}

TEST_P(Executor, ShowsAJobAsStoppingUntilCancelNowKillsIt) {
    start();
    const Id id = submit_ready(kStubborn, {"--grace", "1h"});
    must({"cancel", "--no-wait", str(id)});
    in_state(id, "stopping");
    must({"cancel", "--now", str(id)});
    EXPECT_EQ(show(id).at("signal"), "KILL");
}

TEST_P(Executor, SignalsTheMainProcessOrAll) {
    start();
    const Id id =
        submit_ready("trap 'echo main >>got' HUP; sh -c 'trap \"echo child >>got\" HUP; : >ready; " +
                     kUntilGo + "' 2>/dev/null & until wait; do :; done");
    must({"signal", "--main", "HUP", str(id)});
    await("the main process to get it", [] { return read_marker("got") == "main\n"; });
    must({"signal", "HUP", str(id)});
    await("both to get it", [] { return lines_of(read_marker("got")).size() == 3; });
    go();
    EXPECT_EQ(result_of(id), "success");
    EXPECT_THAT(lines_of(read_marker("got")), UnorderedElementsAre("main", "main", "child"));
}

TEST_P(Executor, DealsWithLeftoversAsAsked) {
    start();
    const Id failed = submit("sleep 1000 &");
    const Id expected = submit("sleep 1000 &", {"--leftovers", "kill"});
    const Id awaited = submit("(" + kUntilGo + "echo late) &", {"--leftovers", "wait"});
    EXPECT_EQ(result_of(failed), "leftovers");
    EXPECT_EQ(result_of(expected), "success");
    EXPECT_EQ(show(expected).at("leftovers"), 1);
    go();
    EXPECT_EQ(result_of(awaited), "success");
    EXPECT_EQ(must({"log", str(awaited)}), "late\n");
}

TEST_P(Executor, RetriesAndThenStartsWhatDepends) {
    start();
    const Id flaky =
        submit("echo $CGJOB_ATTEMPT >>runs; [ $CGJOB_ATTEMPT = 2 ]", {"--retries", "3", "--backoff", "0"});
    const Id next = submit("echo next >>runs", {"--after-ok", str(flaky)});
    EXPECT_EQ(result_of(next), "success");
    EXPECT_EQ(read_marker("runs"), "1\n2\nnext\n");
}

TEST_P(Executor, KeepsAJobWithItsOutputThroughACrashOfTheDaemon) {
    start();
    const Id id = submit_running("echo run >>runs; seq 9000; " + kUntilGo + "echo after; exit 3");
    await("its output", [&] { return must({"log", str(id)}) == numbered_lines(9000); });
    crash_daemon();
    EXPECT_EQ(show(id).at("state"), "running");
    go();
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 3));
    EXPECT_TRUE(must({"log", str(id)}) == numbered_lines(9000) + "after\n");
    EXPECT_EQ(read_marker("runs"), "run\n");
}

}  // namespace
}  // namespace cgjob::test
