#include <sys/resource.h>

#include "system/support/placement.hpp"

// The five promises and the accounting, wherever a job runs.
namespace cgjob::test {
namespace {

class Promises : public PlacedTest {};
CGJOB_PLACEMENT(Plain, Promises, Instance::standalone);
CGJOB_PLACEMENT(Scoped, Promises, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Promises, ResultsAreTrue) {
    start();
    const Outcome failed = run_job("echo out; echo err >&2; exit 3");
    EXPECT_TRUE(exited(failed, 3));
    EXPECT_EQ(failed.out, "out\n");
    EXPECT_THAT(failed.err, StartsWith("err\n"));
    EXPECT_TRUE(has(finished(submit("kill -KILL $$")), {{"result", "signal"}, {"signal", "KILL"}}));
    EXPECT_TRUE(has(finished(submit(kForever, {"--timeout", "50ms"})), {{"result", "timeout"}}));
    EXPECT_TRUE(exited(cgjob(placed({"run"}) + Words{"--", "no-such-program"}), 127));
}

TEST_P(Promises, FinishedMeansEmptyEvenOfFrozenSubCgroups) {
    start();
    const Id id = submit(R"(own=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup); mkdir -p $own/a/b
        sh -c "trap ': >polite; exit' TERM; echo \$\$ >$own/a/b/cgroup.procs; : >inside; while :; do sleep 0.02; done" &
        until [ -e inside ]; do sleep 0.01; done; echo 1 >$own/a/cgroup.freeze; echo $! >child; wait)");
    const pid_t child = await_pid("child");
    const fs::path folder = folder_of(id);
    await("the sub-cgroup to freeze",
          [&] { return read_file(folder / "a/b/cgroup.events").ends_with("frozen 1\n"); });
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"escalated", false}}));
    EXPECT_TRUE(marked("polite"));
    EXPECT_FALSE(alive(child));
    EXPECT_FALSE(fs::exists(folder));
}

TEST_P(Promises, AJobOutlivesTheDaemonAndStartsOnce) {
    start();
    const Id id = submit_running("echo >>ran; " + kUntilGo + "echo late; exit 7");
    const Json before = show(id);
    EXPECT_EQ(cgroup_of(before.at("pid")), before.at("cgroup"));
    crash_daemon();
    EXPECT_TRUE(has(show(id), {{"state", "running"}, {"pid", before.at("pid")}}));
    go();
    EXPECT_TRUE(has(finished(id), {{"exit_code", 7}}));
    EXPECT_EQ(must({"log", str(id)}), "late\n");
    EXPECT_EQ(read_marker("ran"), "\n");
}

TEST_P(Promises, ALostKeeperInterruptsAJobOnceNothingOfItIsAlive) {
    start();
    const Id id = submit("trap '' TERM; setsid sleep 1000 & echo $! >child; wait");
    const pid_t child = await_pid("child");
    crash_keeper();
    EXPECT_TRUE(has(finished(id), {{"result", "interrupted"}}));
    EXPECT_FALSE(alive(child));
}

TEST_P(Promises, CpuTimeIsWithinFivePercentLiveAndFinalWithOrphans) {
    start();
    // The orphan notes its own CPU time, in nanoseconds, and then uses no more.
    const Id id = submit(R"((sh -c 'until read t _ </proc/self/schedstat && [ $t -gt 1500000000 ]; do :; done
        echo $t >spent; exec sleep 1000' &); exec sleep 1000)");
    const double spent_usec = await_pid("spent") / 1000.0;
    EXPECT_NEAR(show(id).at("cpu_usec").get<double>(), spent_usec, spent_usec * 0.05);
    must({"cancel", str(id)});
    EXPECT_NEAR(show(id).at("cpu_usec").get<double>(), spent_usec, spent_usec * 0.05);
}

TEST_P(Promises, AFigureIsNullExactlyWhereTheKernelOffersNone) {
    start();
    const Id id = submit_running(kUntilGo);
    const fs::path folder = folder_of(id);
    const std::map<std::string, bool> offered = {
        {"memory_peak", fs::exists(folder / "memory.peak")},
        {"tasks_peak", fs::exists(folder / "pids.peak")},
        {"io_read_bytes", fs::exists(folder / "io.stat")},
        {"io_write_bytes", fs::exists(folder / "io.stat")},
        {"cpu_stall_usec", !read_file(folder / "cpu.pressure").empty()},
        {"memory_stall_usec", !read_file(folder / "memory.pressure").empty()},
        {"io_stall_usec", !read_file(folder / "io.pressure").empty()}};
    const Json live = show(id);
    go();
    for (const Json& job : {live, finished(id)}) {
        for (const auto& [field, known] : offered) EXPECT_EQ(job.at(field).is_number(), known) << field;
    }
}

TEST_P(Promises, NiceHoldsForTheTreeAndChangesLive) {
    start();
    const Id id = submit("nice >at-start; setsid sleep 1000 & echo $! >child; wait", {"--nice", "7"});
    const pid_t child = await_pid("child");
    EXPECT_EQ(read_marker("at-start"), "7\n");
    EXPECT_EQ(getpriority(PRIO_PROCESS, child), 7);
    must({"edit", str(id), "--nice", "12"});
    EXPECT_TRUE(eventually([&] { return getpriority(PRIO_PROCESS, child) == 12; }));
    EXPECT_EQ(getpriority(PRIO_PROCESS, keeper_pid()), getpriority(PRIO_PROCESS, daemon_pid()));
}

}  // namespace
}  // namespace cgjob::test
