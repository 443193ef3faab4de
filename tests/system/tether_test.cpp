#include <unistd.h>

#include "system/support/users.hpp"

// A member who has a service manager may ask systemd to move processes into it.
namespace cgjob::test {
namespace {

class TetherTest : public UsersTest {
protected:
    TetherTest() {
        start(4);
        start_alice_manager();
        output_of({{"systemctl", "start", manager_of("bob")}});
    }
    ~TetherTest() override { run({{"systemctl", "stop", manager_of("bob")}}); }

    static std::string manager_of(const std::string& user) {
        return fmt::format("user@{}.service", uid_of(user));
    }

    // Shell text that goes on only once systemd has moved the process.
    static std::string move(const std::string& pid, const std::string& user = "alice") {
        return fmt::format(
            "busctl call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager "
            "AttachProcessesToUnit ssau {} /init.scope 1 {} || exit; ",
            manager_of(user), pid);
    }
    static std::string move_self(const std::string& user = "alice") { return move("$$", user); }

    void await_return(pid_t pid, Id id) const {
        const std::string own = in_state(id, "running").at("cgroup");
        await("the process to be back in its job", [&] { return cgroup_of(pid) == own; });
    }

    void await_log(const std::string& words) const {
        await("the keeper's notice", [&] { return runner_log().find(words) != std::string::npos; });
    }

    // Lets the job go on, and has the keeper hear of all that it does until `done` at once.
    void go_unobserved(const std::function<bool()>& done) const {
        const pid_t keeper = keeper_pid();
        send_signal(keeper, SIGSTOP);
        go();
        const bool is_done = eventually(done);
        send_signal(keeper, SIGCONT);
        fs::remove(marker("go"));
        if (!is_done) throw std::runtime_error("the job did not get that far");
    }

    // Once a move of this job's is undone, every earlier one has been looked at.
    void await_search() const {
        fs::remove(marker("probe"));
        const Id id = submit_as("alice", move_self() + "echo $$ >probe; " + kForever);
        await_return(await_pid("probe"), id);
        must({"cancel", str(id)});
    }
};

CGJOB_SUITE_OF(Tether, TetherTest, Instance::system);

TEST_P(Tether, AProcessThatIsMovedComesBackWithWhatItHasForked) {
    const std::string script =
        kUntilGo + move_self() + "sleep 1000 & echo $! >child; echo $$ >main; " + kForever;
    for (const Words& way : {Words{}, {"--scope"}}) {
        fs::remove(marker("main"));
        const Id id = submit_as("alice", script, way);
        in_state(id, "running");
        go_unobserved([&] { return marked("main"); });
        const pid_t main = await_pid("main");
        const pid_t child = await_pid("child");
        await_return(main, id);
        await_return(child, id);
        await_log(fmt::format("job {}: systemd took", id));

        must({"cancel", str(id)});
        EXPECT_FALSE(alive(main));
        EXPECT_FALSE(alive(child));
    }
}

TEST_P(Tether, AMovedDaemonIsALeftoverOfItsOwnJob) {
    const Id other = submit_as("alice", kForever);
    write_file(marker("daemon.sh"), kUntilGo + move_self() + "echo $$ >daemon; " + kForever);
    const Id id =
        submit_as("alice", "(setsid sh daemon.sh &); : >orphaned; until [ -s daemon ]; do sleep 0.01; done");
    await_marker("orphaned");
    const pid_t main = in_state(id, "running").at("pid");
    go_unobserved([&] { return !alive(main); });

    EXPECT_TRUE(has(finished(id), {{"result", "leftovers"}, {"leftovers", 1}}));
    EXPECT_FALSE(alive(await_pid("daemon")));
    EXPECT_TRUE(has(show(other), {{"state", "running"}}));
}

TEST_P(Tether, AProcessWhoseFirstThreadHasExitedComesBackToo) {
    write_file(marker("threads.py"),
               "import ctypes, threading, time\n"
               "threading.Thread(target=time.sleep, args=[1000]).start()\n"
               "ctypes.CDLL(None).pthread_exit(0)\n");
    const Id id = submit_as("alice",
                            "python3 threads.py & echo $! >threads; until grep -q zombie /proc/$!/status; do "
                            "sleep 0.01; done; " +
                                move("$!") + ": >moved; " + kForever);
    await_marker("moved");
    const pid_t pid = await_pid("threads");
    await_log(fmt::format("took its process {} ", pid));
    must({"cancel", str(id)});
    EXPECT_TRUE(eventually([&] { return !process_exists(pid); }));
}

TEST_P(Tether, ItHoldsWhileTheKeeperHasNoFdToSpare) {
    write_file(marker("stray.sh"), kUntilGo + move_self() + "echo $$ >stray; " + kForever);
    const Id id =
        submit_as("alice", "sh stray.sh & until [ -s stray ]; do sleep 0.01; done", {"--grace", "0"});
    in_state(id, "running");
    const auto hog = use_up_keepers_fds();
    go();
    EXPECT_TRUE(has(finished(id), {{"result", "leftovers"}}));
    EXPECT_FALSE(alive(await_pid("stray")));
}

TEST_P(Tether, NothingOutlivesAJobThatAsksForAScope) {
    const Outcome outcome = run_as(
        "alice",
        fmt::format(
            "export XDG_RUNTIME_DIR=/run/user/{}; systemd-run --user --scope sleep 1000 & echo $! >scoped; "
            "until grep -qx sleep /proc/$!/comm || ! kill -0 $!; do sleep 0.01; done",
            uid_of("alice")),
        {"--leftovers", "kill"});
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_FALSE(alive(await_pid("scoped")));
    await_log("systemd took");
}

TEST_P(Tether, ItHoldsAgainAfterTheKeeperHasRested) {
    const Id first = submit_as("alice", kForever);
    in_state(first, "running");
    const auto marks = [&] {
        return shell(fmt::format("cat /proc/{}/fdinfo/* | grep -c '^fanotify sdev'", keeper_pid())).out;
    };
    ASSERT_EQ(marks(), "1\n");
    must({"cancel", str(first)});
    await("the keeper to stop watching", [&] { return marks() == "0\n"; });
    await_search();
}

TEST_P(Tether, AProcessThatHasChangedItsMarkIsKilled) {
    const Id of_alice = submit_as("alice", kForever);
    const pid_t marked = in_state(of_alice, "running").at("pid");
    await("its program", [&] { return process_status(marked, "Name") == "sleep"; });
    const Id unmarked = submit_as("alice", "prlimit --pid $$ --locks=5; " + move_self() + kForever);
    const Id of_bob = submit_as(
        "bob",
        fmt::format("prlimit --pid $$ --locks=$(awk '/file locks/ {{ print $4 }}' /proc/{}/limits); {}{}",
                    marked, move_self("bob"), kForever));
    for (const Id id : {unmarked, of_bob})
        EXPECT_TRUE(has(finished(id), {{"result", "signal"}, {"signal", "KILL"}}));
    EXPECT_EQ(processes_in(cgroup_folder(show(of_alice).at("cgroup"))).size(), 1);
}

TEST_P(Tether, LoginsAndRootsJobsMoveFreely) {
    const Process login(command_as(
        "alice", {"sh", "-c", "prlimit --pid $$ --locks=5; " + move_self() + "echo $$ >login; " + kForever}));
    const Id of_root =
        submit("prlimit --pid $$ --locks=5; " + move_self("bob") + "echo $$ >root; " + kForever);
    const pid_t of_login = await_pid("login");
    const pid_t of_job = await_pid("root");
    await_search();
    for (const auto& [pid, user] : {std::pair(of_login, "alice"), std::pair(of_job, "bob")}) {
        EXPECT_TRUE(alive(pid)) << user;
        EXPECT_THAT(cgroup_of(pid), EndsWith(manager_of(user) + "/init.scope"));
    }
    must({"cancel", str(of_root)});
}

TEST_P(Tether, WhatRootMovesStaysMoved) {
    const Id id = submit_as("alice", kForever);
    const pid_t pid = in_state(id, "running").at("pid");
    write_file(cgroup_folder(cgroup_of(getpid())) / "cgroup.procs", str(pid));
    await_search();
    EXPECT_EQ(cgroup_of(pid), cgroup_of(getpid()));
    must({"cancel", str(id)});
}

}  // namespace
}  // namespace cgjob::test
