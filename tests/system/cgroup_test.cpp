#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Cgroups, CGJOB_ALL_INSTANCES);

TEST_P(Cgroups, EachJobHasItsOwnUnderTheSliceUntilItIsFinished) {
    start();
    for (const Id id : {submit_running(kUntilGo), submit_running(kUntilGo)}) {
        const Json job = show(id);
        const std::string cgroup = job.at("cgroup");
        EXPECT_EQ(cgroup_of(job.at("pid")), cgroup);
        EXPECT_THAT(cgroup, AllOf(HasSubstr("/cgjob.slice/"), EndsWith(fmt::format("/jobs/job-{}.1", id))));
    }
    const fs::path first = cgroup_folder(show(1).at("cgroup"));
    go();
    finished(1);
    EXPECT_TRUE(eventually([&] { return !fs::exists(first); }));
}

TEST_P(Cgroups, AJobIsInsideFromItsFirstInstruction) {
    start();
    const Words seen =
        lines_of(must({"map", "--", "sed", "-n", "/^0::/p #{}", "/proc/self/cgroup"}, numbered_lines(50)));
    ASSERT_EQ(seen.size(), 50);
    for (int id = 1; id <= 50; ++id) EXPECT_THAT(seen, Contains(EndsWith(fmt::format("/jobs/job-{}.1", id))));
}

TEST_P(Cgroups, CpuTimeCoversOrphansThatNobodyWaitedFor) {
    start();
    // The orphan spins until the kernel's own limit ends it, after one second of CPU time.
    const Id id = submit("(sh -c 'ulimit -t 1; while :; do :; done' &)", {"--leftovers", "wait"});
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"result", "success"}}));
    EXPECT_NEAR(job.at("cpu_usec").get<double>(), 1e6, 2.5e5);
}

CGJOB_SUITE(UnitCgroups, CGJOB_SYSTEMD_INSTANCES);

TEST_P(UnitCgroups, JobsShowInSystemdCgls) {
    start();
    submit_running("exec sleep 4321");
    EXPECT_TRUE(eventually([&] {
        const std::string tree = output_of({{"systemd-cgls", "--full", slice_folder()}});
        return ::testing::Value(tree, ContainsRegex("cgjob-keeper.service.*job-1.1.*sleep 4321"));
    }));
}

TEST_P(UnitCgroups, AJobJoinsBeforeExecWhereClone3IsBlocked) {
    // systemd cannot inspect clone3's flags, so this setting makes the call fail with ENOSYS.
    drop_in("cgjob-keeper.service", "[Service]\nRestrictNamespaces=yes");
    start();
    ASSERT_EQ(process_status(keeper_pid(), "Seccomp"), "2");

    EXPECT_THAT(must({"run", "--", "cat", "/proc/self/cgroup"}), HasSubstr("/jobs/job-1.1\n"));
    EXPECT_TRUE(exited(cgjob({"run", "--", "no-such-program"}), 127));
    const Id id = submit("setsid sleep 1000 & echo $! >child; wait");
    const pid_t child = await_pid("child");
    must({"cancel", str(id)});
    EXPECT_FALSE(process_exists(child));
}

}  // namespace
}  // namespace cgjob::test
