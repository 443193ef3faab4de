#include <linux/sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(KeeperLoss, CGJOB_ALL_INSTANCES);

TEST_P(KeeperLoss, InterruptsAJobOnceNothingOfItIsAliveAndTheQueueResumes) {
    start(1);
    const Id lost = submit("echo >>ran; trap '' TERM; setsid sleep 1000 & echo $! >child; wait");
    const pid_t child = await_pid("child");
    const Id next = submit(fmt::format("! grep -qs 'State:.[^ZX]' /proc/{}/status", child));

    crash_keeper();

    EXPECT_TRUE(has(finished(lost), {{"result", "interrupted"}, {"exit_code", nullptr}}));
    EXPECT_FALSE(alive(child));
    EXPECT_TRUE(has(finished(next), {{"result", "success"}})) << "the slot was released too early";
    EXPECT_EQ(read_marker("ran"), "\n");
}

TEST_P(KeeperLoss, KeepsAResultThatNoDaemonHadSeen) {
    start();
    const Id id = submit_running(kUntilGo + "echo kept; exit 5");
    take_daemon_away();
    go();
    await("the result to be on disk", [&] { return fs::exists(state_folder() / "results/1.1"); });
    const pid_t keeper = keeper_pid();
    send_signal(keeper, SIGKILL);
    await("the keeper to be gone", [&] { return !alive(keeper); });
    bring_daemon_back();

    EXPECT_TRUE(has(finished(id), {{"result", "failure"}, {"exit_code", 5}}));
    EXPECT_EQ(must({"log", str(id)}), "kept\n");
}

TEST_P(KeeperLoss, WithEverythingElseIsLikeAReboot) {
    start(1);
    const Id lost = submit("echo >>ran; echo $$ >pid; " + kForever);
    const Id queued = submit("true");
    await_pid("pid");
    empty_cgroup(slice_folder());
    if (standalone()) launch();
    await_accepting();

    EXPECT_TRUE(has(finished(lost), {{"result", "interrupted"}}));
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
    EXPECT_EQ(read_marker("ran"), "\n");
}

CGJOB_SUITE(Rerunnable, Instance::system);

TEST_P(Rerunnable, IsRerunThreeTimesAndNoMore) {
    start();
    const Id id = submit("echo $CGJOB_ATTEMPT >>attempts; " + kForever, {"--rerunnable"});
    for (int attempt = 1; attempt <= 4; ++attempt) {
        await("the next attempt", [&] { return read_marker("attempts") == numbered_lines(attempt); });
        EXPECT_THAT(in_state(id, "running").at("cgroup").get<std::string>(),
                    EndsWith(fmt::format("job-1.{}", attempt)));
        crash_keeper();
    }
    EXPECT_TRUE(has(finished(id), {{"result", "interrupted"}, {"attempt", 4}}));
}

TEST_P(Rerunnable, IsNotRerunOnceItWasCancelled) {
    start();
    const Id id = submit(kStubborn, {"--rerunnable", "--grace", "1h"});
    await_marker("ready");
    must({"cancel", "--no-wait", str(id)});
    crash_keeper();
    EXPECT_TRUE(has(finished(id), {{"result", "cancelled"}, {"attempt", 1}}));
}

// An idle process with a chosen pid.
class Stranger {
public:
    explicit Stranger(pid_t pid) : pid_(pid) {
        clone_args arguments{
            .exit_signal = SIGCHLD, .set_tid = reinterpret_cast<std::uintptr_t>(&pid_), .set_tid_size = 1};
        const long child = syscall(SYS_clone3, &arguments, sizeof arguments);
        if (child < 0) throw std::system_error(errno, std::generic_category(), "clone3");
        if (child > 0) return;
        for (;;) pause();
    }
    Stranger(const Stranger&) = delete;
    Stranger& operator=(const Stranger&) = delete;
    ~Stranger() {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }

private:
    pid_t pid_;
};

CGJOB_SUITE(StaleState, Instance::system, Instance::standalone);

TEST_P(StaleState, NeverBlocksAStartOrGetsAStrangerSignalled) {
    start();
    const pid_t job = show(submit_running(kForever)).at("pid");
    if (!standalone()) drop_in("cgjob.service", "[Service]\nRestart=no");
    const std::vector<pid_t> old_pids = {job, daemon_pid(), keeper_pid()};
    empty_cgroup(slice_folder());
    await_stopped();

    // Each stranger takes the pid of a process that the runner remembers.
    std::vector<std::unique_ptr<Stranger>> strangers;
    for (const pid_t pid : old_pids) {
        await("the pid to be free", [&] { return !process_exists(pid); });
        strangers.push_back(std::make_unique<Stranger>(pid));
    }
    for (const char* lock : {"daemon.lock", "keeper.lock", "supervisor.lock"}) {
        write_file(state_folder() / lock, fmt::format("{}\n", job));
    }

    launch();
    must({"cancel", "1"});
    EXPECT_TRUE(exited(run_job("true"), 0));
    must({"shutdown", "--mode", "interrupt"});
    for (const pid_t pid : old_pids) EXPECT_TRUE(alive(pid));
}

}  // namespace
}  // namespace cgjob::test
