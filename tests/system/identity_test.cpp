#include <sys/stat.h>

#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

// Ordinary jobs and scopes are started in different ways.
const std::vector<Words> kWaysToStart = {{}, {"--scope"}};

class IdentityTest : public UsersTest {
protected:
    IdentityTest() { start(); }

    static uid_t owner_of(const fs::path& path) {
        struct stat status {};
        if (stat(path.c_str(), &status) < 0) throw std::runtime_error("no file " + path.string());
        return status.st_uid;
    }
};

CGJOB_SUITE_OF(Identity, IdentityTest, Instance::system);

TEST_P(Identity, AJobHasItsCallersUserAndGroups) {
    for (const char* caller : {"alice", "bob", "dora", "root"}) {
        for (const Words& way : kWaysToStart) {
            const Outcome outcome = run_as(caller, "id -u; id -g; id -G | tr ' ' '\\n' | sort", way);
            EXPECT_EQ(outcome.out,
                      shell(fmt::format("id -u {0}; id -g {0}; id -G {0} | tr ' ' '\\n' | sort", caller)).out)
                << caller << outcome;
        }
    }
}

TEST_P(Identity, AUidAboveTwoToThe31IsKeptWhole) {
    const Id id = submit_as("dora", "grep -E '^[UG]id' /proc/self/status", {"--hold", "--key", "k"});
    crash_daemon();
    EXPECT_EQ(submit_as("dora", "grep -E '^[UG]id' /proc/self/status", {"--hold", "--key", "k"}), id);
    must_as("dora", {"release", "last"});
    EXPECT_EQ(must_as("dora", {"log", "-f", "last"}),
              fmt::format("Uid:\t{0}\t{0}\t{0}\t{0}\nGid:\t{0}\t{0}\t{0}\t{0}\n", kDorasId));
    EXPECT_EQ(column(all_jobs({"--owner", "dora"}), "user"), Json::array({"dora"}));
}

TEST_P(Identity, ComesFromTheBusAndNeverFromTheRequest) {
    Bus alice = connect("alice");
    for (const char* key : {"user", "uid", "owner", "gid"})
        EXPECT_EQ(alice.submit({"true"}, {{key, "0"}}).error, "UnknownOption") << key;
    EXPECT_EQ(run_as("alice", "id -un", {"--env", "USER=root", "--env", "LOGNAME=root"}).out, "alice\n");

    const Id bare = alice.submit({"sh", "-c", "pwd; echo $HOME $USER"}).at(0);
    EXPECT_EQ(must({"log", "-f", str(bare)}), "/home/alice\n/home/alice alice\n");
}

TEST_P(Identity, GroupsAreThoseOfTheMomentThatTheJobStarts) {
    const Id left = submit_as("alice", "id -Gn", {"--hold"});
    const Id joined = submit_as("bob", "id -Gn", {"--hold"});
    EXPECT_THAT(run_as("alice", "id -Gn").out, HasSubstr("lab"));
    set_members("lab", "bob");
    await("the runner's last look-up to expire",
          [&] { return run_as("alice", "id -Gn").out.find("lab") == std::string::npos; });
    must({"release", str(left), str(joined)});
    EXPECT_THAT(must({"log", "-f", str(left)}), AllOf(HasSubstr("alice"), Not(HasSubstr("lab"))));
    EXPECT_THAT(must({"log", "-f", str(joined)}), HasSubstr("lab"));
}

TEST_P(Identity, AJobWhoseAccountIsGoneDoesNotStart) {
    add_guest();
    const Id id = submit_as("guest", ": >ran", {"--hold"});
    remove_guest();
    must({"release", str(id)});
    EXPECT_TRUE(has(finished(id), {{"result", "spawn-failed"}}));
    EXPECT_FALSE(marked("ran"));
    EXPECT_TRUE(exited(run_as("alice", "true"), 0));
}

TEST_P(Identity, TheFolderInputAndProgramAreOpenedAsTheUser) {
    write_file(marker("lab/input"), "data\n");
    fs::copy_file("/bin/cat", marker("lab/program"));
    output_of(command({"sh", "-c", "chgrp lab lab; chmod 750 lab"}));
    const Words in_folder = {"--cwd", marker("lab"), "--", "true"};
    const Words with_input = {"--stdin", marker("lab/input"), "--", "cat"};
    const Words of_program = {"--", marker("lab/program")};
    for (const Words& way : kWaysToStart) {
        for (const Words& job : {in_folder, with_input, of_program}) {
            SCOPED_TRACE(fmt::format("{}", fmt::join(way + job, " ")));
            EXPECT_TRUE(exited(cgjob_as("alice", Words{"run"} + way + job), 0));
            const Id id = std::stoull(must_as("bob", Words{"submit"} + way + job));
            EXPECT_TRUE(has(finished(id), {{"result", "spawn-failed"}}));
        }
    }
}

TEST_P(Identity, TheEnvironmentReachesOnlyTheJob) {
    fs::copy_file(CGJOB_FAULTS_LIBRARY, marker("preloaded.so"));
    for (const Words& way : kWaysToStart) {
        // The loader leaves a trace for each program that starts with these.
        const Words loader = {"--env", "LD_PRELOAD=" + marker("preloaded.so").string(),
                              "--env", "LD_DEBUG=files",
                              "--env", "LD_DEBUG_OUTPUT=" + marker("trace").string()};
        const Id id = std::stoull(
            must_as("alice", Words{"submit"} + way + loader + Words{"--", "cat", "/proc/self/maps"}));
        EXPECT_THAT(must({"log", "-f", str(id)}), HasSubstr("preloaded.so"));
    }
    std::vector<uid_t> traced;
    for (const auto& entry : fs::directory_iterator(work_folder())) {
        if (entry.path().stem() == "trace") traced.push_back(owner_of(entry));
    }
    EXPECT_EQ(traced, std::vector(kWaysToStart.size(), uid_of("alice")));
    for (const pid_t pid : {daemon_pid(), keeper_pid()})
        EXPECT_THAT(read_file(fmt::format("/proc/{}/maps", pid)),
                    AllOf(HasSubstr("libc"), Not(HasSubstr("preloaded.so"))));
}

TEST_P(Identity, ATimeZoneIsTakenByNameOrRuleAndNeverAsAPath) {
    const auto start_time_in = [&](const std::string& zone) {
        const Id id = submit_as("alice", "true", {"--at", "2099-01-01 12:00", "--env", "TZ=" + zone});
        return show(id).at("waiting_for");
    };
    const Json of_machine = start_time_in("");
    EXPECT_NE(start_time_in("Pacific/Chatham"), of_machine);
    EXPECT_NE(start_time_in("XYZ-9:17"), of_machine);
    const std::string copy = marker("zone");
    fs::copy_file("/usr/share/zoneinfo/Pacific/Chatham", copy);
    for (const std::string& path : {copy, ":" + copy, "../../.." + copy, "zoneinfo/" + copy})
        EXPECT_EQ(start_time_in(path), of_machine) << path;
}

TEST_P(Identity, AJobCanReopenItsOutput) {
    for (const Words& way : kWaysToStart) {
        const Outcome outcome = run_as("alice", "echo out >/dev/stdout; echo err >/dev/stderr", way);
        EXPECT_EQ(outcome.out, "out\n");
        EXPECT_EQ(outcome.err, "err\n");
    }
}

TEST_P(Identity, AMemberFollowsALargeOutput) {
    EXPECT_TRUE(run_as("alice", "seq 200000").out == numbered_lines(200000));
    EXPECT_TRUE(must_as("alice", {"log", "last"}) == numbered_lines(200000));
    EXPECT_EQ(must_as("alice", {"map", "--", "echo"}, "only\n"), "only\n");
}

TEST_P(Identity, OnlyAJobSpeaksOnItsNotifySocket) {
    const Id id =
        submit_as("alice", "echo $NOTIFY_SOCKET >socket; " + kUntilGo + "systemd-notify --ready; " + kForever,
                  {"--sd-notify"});
    await("the socket's name", [&] { return read_marker("socket").ends_with('\n'); });
    Command stranger = command_as("bob", {"systemd-notify", "--status=forged"});
    stranger.env["NOTIFY_SOCKET"] = lines_of(read_marker("socket")).at(0);
    output_of(stranger);
    go();
    must_as("alice", {"wait", "--ready", str(id)});
    EXPECT_TRUE(has(show(id), {{"status_text", nullptr}}));
}

CGJOB_SUITE_OF(Containment, IdentityTest, Instance::system);

TEST_P(Containment, AJobCannotLeaveOrChangeItsCgroup) {
    // Its owner's own cgroup is a place that it may write to.
    const fs::path own = slice_folder() / "alices";
    fs::create_directory(own);
    output_of({{"chown", "--recursive", "alice", own}});
    const std::string script = fmt::format(
        "cat /proc/self/cgroup >before; for procs in $(find {0} -name cgroup.procs) {0}/../cgroup.procs; do "
        "echo $$ >$procs && echo moved to $procs; done; cat /proc/self/cgroup | diff before -; "
        "find {0} -path {1} -prune -o -writable -print; echo tried",
        slice_folder().string(), own.string());
    for (const Words& way : kWaysToStart) EXPECT_EQ(run_as("alice", script, way).out, "tried\n");
    remove_cgroup(own);
}

TEST_P(Containment, AJobCannotRaiseItsLimits) {
    const Outcome outcome = run_as("alice",
                                   "renice -n -1 $$ && echo nice; chrt --fifo 1 true && echo realtime; "
                                   "prlimit --nofile=$(($(ulimit -Hn) + 1)) true && echo files; "
                                   "echo -500 >/proc/self/oom_score_adj && echo oom; grep -E "
                                   "'^Cap(Inh|Prm|Eff|Amb)' /proc/self/status | cut -f2 | uniq");
    EXPECT_EQ(outcome.out, "0000000000000000\n") << outcome;
}

TEST_P(Containment, AJobCannotReachTheKeeperOrTheDaemon) {
    Words sockets;
    for (const auto& entry : fs::directory_iterator("/run/cgjob-keeper")) {
        if (entry.is_socket()) sockets.push_back(entry.path());
    }
    ASSERT_EQ(sockets.size(), 1);
    const Outcome connecting = run_as("alice", "busctl --address=unix:path=" + sockets.at(0));
    EXPECT_THAT(connecting.err, AnyOf(HasSubstr("Permission denied"), HasSubstr("Access denied")))
        << connecting;
    for (const pid_t pid : {keeper_pid(), daemon_pid()}) {
        EXPECT_EQ(
            run_as("alice", fmt::format("kill -0 {0} && echo signal; ls /proc/{0}/fd; echo tried", pid)).out,
            "tried\n");
    }
    EXPECT_EQ(run_as("alice", "ls /proc/$$/fd").out, "0\n1\n2\n");
}

TEST_P(Containment, AProcessThatIsNotYetTheJobShowsItsUserNothingOfTheKeeper) {
    // Opening a FIFO holds it between the change of user and exec.
    output_of(command_as("alice", {"mkfifo", "input"}));
    const Id id = submit_as("alice", "true", {"--stdin", marker("input")});
    const pid_t keeper = keeper_pid();
    pid_t child = 0;
    await("the process to be alice's", [&] {
        for (const pid_t pid : children_of(keeper)) child = pid;
        return child != 0 && process_status(child, "Uid").starts_with(str(uid_of("alice")));
    });
    for (const char* file : {"mem", "maps", "environ"}) {
        EXPECT_THAT(run(command_as("alice", {"head", "-c1", fmt::format("/proc/{}/{}", child, file)})).err,
                    HasSubstr("Permission denied"))
            << file;
    }
    output_of(command_as("alice", {"sh", "-c", fmt::format("kill -KILL {}", child)}));
    EXPECT_TRUE(has(finished(id), {{"result", "signal"}}));
    EXPECT_EQ(keeper_pid(), keeper);
}

}  // namespace
}  // namespace cgjob::test
