#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <list>
#include <set>

#include "support/sanitized.hpp"
#include "system/raw_call.hpp"
#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

// Holds any number of jobs at no cost in CPU time, and lets them all go at once.
class StartingGate {
public:
    StartingGate() { flock(fd_, LOCK_EX); }
    StartingGate(const StartingGate&) = delete;
    StartingGate& operator=(const StartingGate&) = delete;
    ~StartingGate() { close(fd_); }

    static Words before(const Words& argv) { return Words{"flock", "--no-fork", "--shared", "gate"} + argv; }
    void open() const { flock(fd_, LOCK_UN); }

private:
    int fd_ = ::open((Runner::work_folder() / "gate").c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
};

bool is_each_number_once(const std::string& text, int count) {
    const Words lines = lines_of(text);
    const Words expected = lines_of(numbered_lines(count));
    return std::multiset(lines.begin(), lines.end()) == std::multiset(expected.begin(), expected.end());
}

class CrowdTest : public RunnerTest {
protected:
    std::uint64_t total(const std::string& name) const {
        Bus bus = connect();
        return job_total(bus, name);
    }

    void await_running(std::uint64_t count) const {
        Bus bus = connect();
        await(
            str(count) + " jobs to run", [&] { return job_total(bus, "running") >= count; }, 5 * patience());
    }

    void serve_waiting_clients() {
        constexpr int count = 200;
        start(count);
        const StartingGate gate;
        std::list<Process> clients;
        for (int number = 0; number < count; ++number) {
            const std::string script = fmt::format("echo {}; exit {}", number, number % 7);
            clients.emplace_back(
                command(Words{"cgjob", "run", "--"} + StartingGate::before({"sh", "-c", script})));
        }
        await_running(count);
        gate.open();
        for (int number = 0; Process & client : clients) {
            const Outcome outcome = client.wait(3 * patience());
            EXPECT_TRUE(exited(outcome, number % 7));
            EXPECT_EQ(outcome.out, str(number++) + '\n');
        }
        EXPECT_EQ(total("finished"), count);
    }

    void run_thousands_at_once() {
        constexpr int count = 2000;
        start(count);
        const StartingGate gate;
        Process map =
            cgjob_in_background(Words{"map", "--"} + StartingGate::before({"echo"}), numbered_lines(count));
        await_running(count);
        gate.open();
        const Outcome outcome = map.wait(5 * patience());
        EXPECT_TRUE(exited(outcome, 0));
        EXPECT_TRUE(is_each_number_once(outcome.out, count));
        EXPECT_EQ(total("success"), count);
    }

    void take_a_burst() {
        constexpr int count = 1000;
        start();
        const Outcome outcome = shell(
            fmt::format("seq {} | xargs -P 200 -n 1 cgjob submit -- sh -c 'echo $0 >>ran' | cat", count),
            10 * patience());
        EXPECT_TRUE(exited(outcome, 0));
        EXPECT_TRUE(is_each_number_once(outcome.out, count));
        await_all_finished(3 * patience());
        EXPECT_TRUE(is_each_number_once(read_marker("ran"), count));
        EXPECT_EQ(total("success"), count);
    }

    std::string bus_program() const {
        return fs::read_symlink("/proc/" + unit_property("MainPID", "dbus.service") + "/exe").filename();
    }
};

class DbusDaemonTest : public CrowdTest {
protected:
    void SetUp() override { ASSERT_EQ(bus_program(), "dbus-daemon"); }
};

// Puts dbus-broker in the system bus's place for one test.
class DbusBrokerTest : public CrowdTest {
protected:
    void SetUp() override {
        write_file(drop_in_,
                   "[Service]\nExecStart=\nExecStart=/usr/bin/dbus-broker-launch --scope system\n"
                   "LimitNOFILE=16384\n");
        restart_bus();
        ASSERT_EQ(bus_program(), "dbus-broker-launch");
    }

    void TearDown() override {
        CrowdTest::TearDown();
        fs::remove(drop_in_);
        restart_bus();
    }

private:
    // logind does not connect again by itself.
    static void restart_bus() {
        output_of({{"systemctl", "daemon-reload"}});
        output_of({{"systemctl", "stop", "systemd-logind.service"}});
        output_of({{"systemctl", "restart", "dbus.service"}});
        await("systemd to be back on the bus", [] {
            return run({{"busctl", "status", "org.freedesktop.systemd1"}}).status == 0;
        });
        output_of({{"systemctl", "start", "systemd-logind.service"}});
    }

    fs::path drop_in_ = "/run/systemd/system/dbus.service.d/broker.conf";
};

CGJOB_SUITE_OF(OnDbusDaemon, DbusDaemonTest, Instance::system);
CGJOB_SUITE_OF(OnDbusBroker, DbusBrokerTest, Instance::system);

TEST_P(OnDbusDaemon, HundredsOfWaitingClientsEachGetTheirResult) {
    serve_waiting_clients();
}

TEST_P(OnDbusBroker, HundredsOfWaitingClientsEachGetTheirResult) {
    serve_waiting_clients();
}

TEST_P(OnDbusDaemon, ThousandsOfJobsRunAtOnce) {
    run_thousands_at_once();
}

TEST_P(OnDbusBroker, ThousandsOfJobsRunAtOnce) {
    run_thousands_at_once();
}

TEST_P(OnDbusDaemon, ABurstOfSubmissionsLosesNone) {
    take_a_burst();
}

TEST_P(OnDbusBroker, ABurstOfSubmissionsLosesNone) {
    take_a_burst();
}

class ShortageTest : public CrowdTest {
protected:
    // Sets a soft limit, and gives the one that it had.
    std::string limit(pid_t pid, const std::string& resource, const std::string& value) const {
        const Words prlimit = {"prlimit", "--pid", std::to_string(pid)};
        const std::string before =
            output_of(command(prlimit + Words{"--" + resource, "--raw", "--noheadings", "--output=SOFT"}));
        output_of(command(prlimit + Words{fmt::format("--{}={}:", resource, value)}));
        return lines_of(before).at(0);
    }

    // With nothing else to do, it wakes only to try again.
    static void await_retries(pid_t pid) {
        const auto wakings = [&] { return std::stol(process_status(pid, "voluntary_ctxt_switches")); };
        const long before = wakings();
        await("more tries", [&] { return wakings() > before + 5; });
    }

    void ride_out_keeper_shortage(const std::string& resource, const std::string& value) {
        start();
        const pid_t keeper = keeper_pid();
        const StartingGate gate;
        must(Words{"submit", "--"} + StartingGate::before({"seq", "100000"}));
        in_state(1, "running");
        const std::string usual = limit(keeper, resource, value);
        gate.open();
        const Id late = submit("echo late");
        await_retries(keeper);
        EXPECT_TRUE(has(show(late), {{"state", "queued"}, {"pid", nullptr}}));

        limit(keeper, resource, usual);
        for (const Id id : {Id{1}, late})
            EXPECT_TRUE(has(finished(id), {{"result", "success"}, {"attempt", 1}}));
        EXPECT_TRUE(must({"log", "1"}) == numbered_lines(100'000));
        EXPECT_EQ(must({"log", str(late)}), "late\n");
        EXPECT_EQ(keeper_pid(), keeper);
    }
};

CGJOB_SUITE_OF(FdShortage, ShortageTest, CGJOB_SYSTEMD_INSTANCES);

TEST_P(FdShortage, InTheKeeperDelaysAStart) {
    ride_out_keeper_shortage("nofile", "3");
}

TEST_P(FdShortage, LetsMoreJobsThanFitTakeTurns) {
    drop_in("cgjob-keeper.service", "[Service]\nLimitNOFILE=64");
    start(50);
    const StartingGate gate;
    Process map =
        cgjob_in_background(Words{"map", "--"} + StartingGate::before({"sh", "-c", "seq 20000 >&2; echo $0"}),
                            numbered_lines(50));
    await("the keeper's fds to run out", [&] { return open_fd_count(keeper_pid()) >= 56; });
    await_retries(keeper_pid());
    EXPECT_THAT(column(all_jobs(), "state"), AllOf(Contains("queued"), Not(Contains("finished"))));
    gate.open();
    const Outcome outcome = map.wait(3 * patience());
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_TRUE(is_each_number_once(outcome.out, 50));
    EXPECT_EQ(outcome.err.size(), 50 * numbered_lines(20'000).size());
}

TEST_P(FdShortage, KeepsNoRunningJobFromFinishing) {
    start();
    const Id id = submit_running(kUntilGo + "echo whole");
    const auto hog = use_up_keepers_fds();
    go();
    EXPECT_TRUE(has(finished(id), {{"result", "success"}}));
    EXPECT_EQ(must({"log", str(id)}), "whole\n");
}

TEST_P(FdShortage, InTheDaemonFailsNoJob) {
    start();
    const pid_t daemon = daemon_pid();
    const Id first = submit("seq 100000", {"--hold"});
    const Id second = submit("echo second", {"--hold"});
    const std::string usual = limit(daemon, "nofile", "3");
    must({"release", str(first)});
    EXPECT_TRUE(has(finished(first), {{"result", "success"}}));

    // A keeper that it has no fd to connect to is one that it cannot start jobs with.
    const pid_t keeper = keeper_pid();
    send_signal(keeper, SIGKILL);
    await("it to ask for another keeper", [&] { return keeper_pid() != 0 && keeper_pid() != keeper; });
    must({"release", str(second)});
    await_retries(daemon);
    EXPECT_TRUE(has(show(second), {{"state", "queued"}}));

    limit(daemon, "nofile", usual);
    EXPECT_TRUE(has(finished(second), {{"result", "success"}, {"attempt", 1}}));
    EXPECT_TRUE(must({"log", str(first)}) == numbered_lines(100'000));
    EXPECT_EQ(daemon_pid(), daemon);
}

// RLIMIT_NPROC does not bind root.
CGJOB_SUITE_OF(PidShortage, ShortageTest, Instance::user);

TEST_P(PidShortage, DelaysAStart) {
    ride_out_keeper_shortage("nproc", "1");
}

class SoakTest : public CrowdTest {
protected:
    // Most print a line, a tenth fail, and some have output for a file or leave a process behind.
    void run_and_clean(int count) const {
        const std::string script =
            "case $0 in *7) exit 1;; *000) seq 20000;; *500) sleep 1000 & ;; *) echo $0;; esac";
        const Outcome outcome =
            shell(fmt::format("seq {} | cgjob map --leftovers kill -- sh -c '{}' >/dev/null", count, script),
                  patience() * (2 + count / 2000));
        EXPECT_TRUE(exited(outcome, 1));
        EXPECT_EQ(total("failure"), count / 10);
        EXPECT_EQ(total("success"), count - count / 10);
        EXPECT_TRUE(exited(shell("cgjob clean --all", 5 * patience()), 0));
        EXPECT_EQ(total("finished"), 0);
    }

    Json handles() const {
        const auto folders = std::count_if(fs::recursive_directory_iterator(slice_folder()), {},
                                           [](const auto& entry) { return entry.is_directory(); });
        return {{"daemon", daemon_pid()},
                {"keeper", keeper_pid()},
                {"daemon's fds", open_fd_count(daemon_pid())},
                {"keeper's fds", open_fd_count(keeper_pid())},
                {"children", children_of(keeper_pid()).size()},
                {"cgroups", folders}};
    }

    long memory_kib() const {
        return std::stol(process_status(daemon_pid(), "RssAnon")) +
               std::stol(process_status(keeper_pid(), "RssAnon"));
    }
};

CGJOB_SUITE_OF(Soak, SoakTest, Instance::system);

TEST_P(Soak, AndCleanLeaveFdsCgroupsAndMemoryAtTheirBaseline) {
    start(16);
    // The first jobs fill caches.
    run_and_clean(1000);
    const Json baseline = handles();
    const long memory = memory_kib();
    const auto disk = bytes_under(state_folder());

    run_and_clean(scaled(20'000));
    EXPECT_TRUE(eventually([&] { return handles() == baseline; })) << handles() << baseline;
    // SQLite's cache may have grown to its 2 MB, and ASan keeps what is freed.
    EXPECT_TRUE(eventually([&] { return memory_kib() - memory < (sanitized() ? 64 << 10 : 3 << 10); }));
    EXPECT_LT(bytes_under(state_folder()), disk + (2 << 20));
    fmt::print("memory: {} KiB before, {} KiB after\n", memory, memory_kib());
}

}  // namespace
}  // namespace cgjob::test
