#include "system/support/placement.hpp"

// A start takes seconds in the emulated machine, so each test checks all that it can of one.
namespace cgjob::test {
namespace {

constexpr double kMebibyte = 1 << 20;

// Forks sleepers until it cannot, and then writes their number to the file.
std::string fork_until_held(const std::string& file) {
    return "exec perl -e '$n = 0; while (defined(my $pid = fork)) { sleep 1000 if !$pid; ++$n } open F, \">" +
           file + "\"; print F \"$n\\n\"; close F; sleep 1000'";
}

std::string touching(const std::string& size) {
    return fmt::format("dd if=/dev/zero of=/dev/null bs={} count=1 status=none; ", size);
}

class Limits : public PlacedTest {
protected:
    void await_value(Id id, const std::string& file, const std::string& value) const {
        const fs::path path = folder_of(id) / file;
        await(file + " to be " + value, [&] { return read_file(path) == value + "\n"; });
    }
};
CGJOB_PLACEMENT(VmPlain, Limits, Instance::system);
CGJOB_PLACEMENT(VmScoped, Limits, Instance::system);

TEST_P(Limits, AJobPastItsMemoryDiesWholeAndAlone) {
    start();
    const pid_t keeper = keeper_pid();
    const Id neighbour = submit_running(kForever, {"--memory", "64M"});
    EXPECT_EQ(cgroup_value(neighbour, "memory.swap.max"), "0");

    const Id greedy = submit("sleep 1000 & " + touching("200M") + "sleep 1000", {"--memory", "32M"});
    EXPECT_TRUE(exited(cgjob({"wait", str(greedy)}), 137));
    const Json job = show(greedy);
    EXPECT_TRUE(has(job, {{"result", "oom"}, {"signal", "KILL"}, {"signalled_at", nullptr}}));
    EXPECT_NEAR(job.at("memory_peak").get<double>(), 32 * kMebibyte, 3.2 * kMebibyte);

    EXPECT_TRUE(has(finished(submit("exit 137", {"--memory", "32M"})), {{"result", "failure"}}));
    send_signal(show(neighbour).at("pid"), SIGKILL);
    EXPECT_TRUE(has(finished(neighbour), {{"result", "signal"}}));
    EXPECT_EQ(keeper_pid(), keeper);
}

TEST_P(Limits, AnEditChangesThemWhileTheJobRuns) {
    start();
    const Id id = submit("exec perl -e '$x = 1 x 20e6; open F, \">holds\"; sleep 1000'", {"--tasks", "9"});
    await_marker("holds");
    must({"edit", str(id), "--tasks", "20", "--cpu-quota", "1.5", "--memory", "1G", "--nice", "10"});
    await_value(id, "memory.max", "1073741824");
    const fs::path folder = folder_of(id);
    EXPECT_EQ(read_file(folder / "pids.max"), "20\n");
    EXPECT_EQ(read_file(folder / "cpu.max"), "150000 100000\n");
    // What weighs it against other jobs.
    const fs::path peer = scoped() ? folder.parent_path().parent_path() : folder;
    EXPECT_TRUE(eventually([&] { return read_file(peer / "cpu.weight") == "11\n"; }));

    must({"edit", str(id), "--memory", "4M"});
    EXPECT_TRUE(has(finished(id), {{"result", "oom"}}));
}

TEST_P(Limits, ForkLoopsAreHeldAndLeaveRoomForOthers) {
    drop_in("cgjob.slice", "[Slice]\nTasksMax=240");
    start();
    const Id limited = submit(fork_until_held("limited"), {"--tasks", "64"});
    EXPECT_EQ(await_pid("limited"), 63);
    must({"cancel", str(limited)});
    EXPECT_TRUE(has(show(limited), {{"result", "cancelled"}, {"tasks_peak", 64}}));

    submit(fork_until_held("first"));
    EXPECT_GT(await_pid("first"), 32);
    EXPECT_TRUE(exited(run_job("true"), 0));
    submit(fork_until_held("second"));
    await_pid("second");
    EXPECT_LE(std::stoi(read_file(slice_folder() / "pids.current")), 240 - 48);
}

TEST_P(Limits, AQuotaHoldsTheWholeTreeAndItsWaitIsCounted) {
    start();
    const Json job = finished(submit("(while :; do :; done) & while :; do :; done",
                                     {"--cpu-quota", "20%", "--timeout", "6s", "--grace", "0"}));
    const double share =
        job.at("cpu_usec").get<double>() / 1e6 / seconds_between(job, "started_at", "exited_at");
    EXPECT_NEAR(share, 0.2, 0.06);
    EXPECT_GT(job.at("cpu_stall_usec"), 1'000'000);
}

TEST_P(Limits, ThePeaksCoverOrphansLiveAndFinal) {
    start();
    const Id id = submit("( (" + touching("100M") + ": >touched) & ); " + kForever);
    await_marker("touched");
    const Json live = show(id);
    must({"cancel", str(id)});
    for (const Json& job : {live, show(id)}) {
        EXPECT_NEAR(job.at("memory_peak").get<double>(), 100 * kMebibyte, 10 * kMebibyte);
        EXPECT_GE(job.at("tasks_peak"), 3);
        EXPECT_TRUE(job.at("memory_stall_usec").is_number());
    }
}

CGJOB_SUITE(VmMachine, Instance::system);

TEST_P(VmMachine, DiskTrafficIsCounted) {
    start();
    const Json job =
        finished(submit("dd if=/dev/zero of=data bs=1M count=16 oflag=direct && "
                        "dd if=data of=/dev/null bs=1M count=8 iflag=direct"));
    EXPECT_NEAR(job.at("io_write_bytes").get<double>(), 16 * kMebibyte, kMebibyte);
    EXPECT_NEAR(job.at("io_read_bytes").get<double>(), 8 * kMebibyte, kMebibyte);
    EXPECT_GT(job.at("io_stall_usec"), 0);
}

TEST_P(VmMachine, TheRunnerKeepsTimeUnderJobsThatSaturateTheCpus) {
    start();
    submit("for i in $(seq 24); do (while :; do :; done) & done; : >spinning; wait", {"--nice=-20"});
    await_marker("spinning");
    const Stopwatch stopwatch;
    const Id id = submit(kForever, {"--timeout", "1s", "--nice=-20"});
    EXPECT_LT(stopwatch.elapsed(), 10s);
    EXPECT_NEAR(seconds_between(finished(id), "started_at", "signalled_at"), 1.25, 0.5);
}

TEST_P(VmMachine, ScopesSurviveARestartOfTheBus) {
    start();
    const Id id = submit("trap 'exit 0' TERM; : >ready; sleep 1000 & wait", {"--scope"});
    await_marker("ready");
    ASSERT_TRUE(exited(systemctl({"restart", "dbus.service"}), 0));
    await_accepting();
    EXPECT_TRUE(exited(run_job("true", {"--scope"}), 0));
    ASSERT_TRUE(exited(systemctl({"stop", "cgjob-1-1.scope"}), 0));
    EXPECT_TRUE(has(finished(id), {{"result", "cancelled"}, {"exit_code", 0}}));
}

CGJOB_SUITE(VmUser, Instance::user);

TEST_P(VmUser, EnforcesWhatItsManagerDelegates) {
    start();
    const Words limits = {"--memory", "16M", "--tasks", "8", "--cpu-quota", "1"};
    for (const Id id :
         {submit(touching("200M"), limits), submit(touching("200M"), limits + Words{"--scope"})})
        EXPECT_TRUE(has(finished(id), {{"result", "oom"}, {"io_read_bytes", nullptr}}));
}

CGJOB_SUITE(VmStandalone, Instance::standalone);

TEST_P(VmStandalone, EnablesTheControllersOfACgroupThatItWasAloneIn) {
    configure(1);
    // As a container's first process is.
    const Process runner(
        command({"sh", "-c", "echo $$ >$CGJOB_CGROUP/cgroup.procs; exec cgjobd --standalone"}));
    await_accepting();
    EXPECT_TRUE(
        has(finished(submit(touching("200M"), {"--memory", "16M", "--tasks", "8"})), {{"result", "oom"}}));
}

}  // namespace
}  // namespace cgjob::test
