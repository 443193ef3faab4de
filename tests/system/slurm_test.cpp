// A real cluster's ordinary work and its faults, in both kinds of testbed.
#include <set>

#include "system/support/cluster.hpp"

namespace cgjob::test {
namespace {

CGJOB_CLUSTER_SUITE(Cluster);
CGJOB_RUN_AS(Slurm, Cluster, Instance::system);
CGJOB_RUN_AS(VmSlurm, Cluster, Instance::system);

TEST_P(Cluster, SpreadsABatchOverBothNodesAsOneArray) {
    start();
    const Id first = submit_batch(4, ": >at-$0; " + kUntilGo + "echo $0 $SLURMD_NODENAME");
    for (const char* name : {"at-1", "at-2", "at-3", "at-4"}) await_marker(name);
    go();
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
    std::multiset<std::string> nodes;
    for (Id index = 0; index < 4; ++index) {
        const Json job = show(first + index);
        const std::string node = job.at("node");
        nodes.insert(node);
        EXPECT_THAT(job.at("slurm_id"), MatchesRegex("[0-9]+_" + str(index)));
        EXPECT_EQ(must({"log", str(first + index)}), fmt::format("{} {}\n", index + 1, node));
    }
    EXPECT_THAT(nodes, ElementsAre("n1", "n1", "n2", "n2"));
    EXPECT_THAT(calls_of("sbatch"), ElementsAre(HasSubstr("--array=0-3 --parsable --hold --no-requeue")));
    await_tidy();
}

TEST_P(Cluster, TellsFailureTimeoutOomAndCancelApart) {
    start();
    const Id failed = submit("exit 3");
    const Id timed_out = submit(kForever, {"--timeout", "1s"});
    const Id greedy = submit("head -c 60M /dev/zero | tail -n 1 >/dev/null; exit 0", {"--memory", "30M"});
    const Id cancelled = submit_running(kForever);
    must({"cancel", str(cancelled)});
    EXPECT_EQ(show(cancelled).at("result"), "cancelled");
    EXPECT_TRUE(exited(cgjob({"wait", str(failed)}), 3));
    EXPECT_EQ(result_of(timed_out), "timeout");
    // Only in the emulated machine does Slurm enforce the limit.
    EXPECT_EQ(result_of(greedy), emulated() ? "oom" : "success");
    await_tidy();
}

TEST_P(Cluster, RunsEachAttemptOnceWhereverInItsSubmissionTheDaemonIsKilled) {
    allow_rapid_restarts();
    start();
    const std::string note = "echo $CGJOB_ID >>runs";
    // Its token is committed, and no agent has written its folder.
    send_signal(keeper_pid(), SIGSTOP);
    submit_batch(2, note);
    await("the array to be committed",
          [&] { return !files_containing(state_folder(), "cgjob-shim").empty(); });
    const pid_t daemon = daemon_pid();
    send_signal(daemon, SIGKILL);
    await("another daemon", [&] { return daemon_pid() != daemon; });
    send_signal(keeper_pid(), SIGCONT);
    await_accepting();
    await_all_finished();

    for (const char* step : {"before-sbatch", "after-sbatch", "before-scontrol", "after-scontrol"}) {
        hold_up(step);
        submit_batch(2, note);
        await_held_up(step);
        crash_daemon();
        let_pass(step);
        await_all_finished();
    }
    EXPECT_THAT(lines_of(read_marker("runs")), UnorderedElementsAreArray(lines_of(numbered_lines(10))));
    std::set<std::string> slurm_ids;
    for (const Json& job : all_jobs()) {
        EXPECT_EQ(job.at("result"), "success") << job;
        EXPECT_EQ(job.at("attempt"), 1);
        slurm_ids.insert(job.at("slurm_id").get<std::string>());
    }
    EXPECT_EQ(slurm_ids.size(), 10);
    await_tidy();
}

TEST_P(Cluster, TakesAControllerThatIsAwayForStaleNews) {
    start();
    const Id running = submit_running(kUntilGo + "echo done");
    cluster_units({"stop", "slurmctld"});
    const Id later = submit("echo once >>runs");
    // A call that was under way fails in other words.
    EXPECT_TRUE(eventually(
        [&] { return await_field(running, "detail").find("Unable to contact") != std::string::npos; }));
    EXPECT_EQ(show(running).at("state"), "running");
    EXPECT_EQ(show(later).at("state"), "queued");
    cluster_units({"start", "slurmctld"});
    EXPECT_EQ(result_of(later), "success");
    EXPECT_EQ(show(running).at("state"), "running");
    go();
    EXPECT_EQ(result_of(running), "success");
    EXPECT_TRUE(show(running).at("detail").is_null());
    EXPECT_EQ(read_marker("runs"), "once\n");
}

TEST_P(Cluster, RunsOnThroughAStopAndIsCollectedAfterSlurmHasForgottenIt) {
    start();
    const Id ended = submit_running(kUntilGo + "echo late; exit 9");
    // It makes a success of being stopped.
    const Id stopped = submit_ready("trap 'exit 0' TERM; : >ready; sleep 1000 & wait");
    const std::string stopped_in_slurm = show(stopped).at("slurm_id");
    stop();
    go();
    slurm({"scancel", stopped_in_slurm});
    await(
        "Slurm to forget both",
        [] {
            return slurm({"squeue", "--noheader", "--states=all"}).empty();
        },
        120s);
    launch();
    EXPECT_TRUE(exited(cgjob({"wait", str(ended)}), 9));
    EXPECT_EQ(must({"log", str(ended)}), "late\n");
    EXPECT_EQ(result_of(stopped), "interrupted");
    await_tidy();
}

}  // namespace
}  // namespace cgjob::test
