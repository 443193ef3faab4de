#include <thread>

#include "support/sanitized.hpp"
#include "system/support/tmux.hpp"
#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

const std::string kTop = "sh -c 'echo $$ >top.pid; exec cgjob top'";

// The highlighted row, on a styled screen.
auto selects_job(Id id) {
    return ContainsRegex(fmt::format("\x1b\\[(0;)?7m(\x1b\\[[0-9]+m)* *{} ", id));
}

CGJOB_SUITE(TopEverywhere, CGJOB_ALL_INSTANCES);

TEST_P(TopEverywhere, RidesOutACrashAndAStopOfTheRunner) {
    start();
    const Tmux top(command({}), kTop);
    ASSERT_TRUE(top.shows(HasSubstr("no jobs")));
    submit_running("echo before; " + kUntilGo + "echo after", {"--name", "survivor"});
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex("running +survivor"), HasSubstr("\nbefore\n"))));
    crash_daemon();
    go();
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex("success +survivor"), HasSubstr("\nbefore\nafter\n"))));

    stop();
    EXPECT_TRUE(top.shows(HasSubstr("the runner is not running")));
    launch();
    submit("exit 3");
    EXPECT_TRUE(top.shows(AllOf(HasSubstr("failure 3"), Not(HasSubstr("not running")))));
    top.press({"q"});
    EXPECT_THAT(top.final_screen(), StartsWith("exited 0\n"));
}

CGJOB_SUITE(Top, Instance::system);

TEST_P(Top, ShowsLoadsUseAndReasons) {
    start(2, "[resources.gpu]\nitems = [\"0\", \"1\"]\nshares = 2");
    submit_running("systemd-notify --status='epoch 3'; while :; do :; done",
                   {"--name", "busy", "--timeout", "2h", "--sd-notify", "--resource", "gpu=1:all"});
    submit("true", {"--resource", "gpu=2"});
    const Tmux top(command({}), kTop, 150, 30);
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex("default \\[#####     \\] 1/2 slots, 1 queued"),
                                ContainsRegex("gpu +\\[#####     \\] 2/4 held"),
                                ContainsRegex("2 +queued +needs gpu=2; held by job 1 "))));
    EXPECT_TRUE(
        top.shows(ContainsRegex("1 +running +busy +[0-9]+s/2h +(▁|▂|▃|▄|▅|▆|▇|█){2,} +[1-9][0-9]*% "
                                "+(▁|▂|▃|▄|▅|▆|▇|█){2,} +[0-9.]+ [KM]iB +epoch 3 ")));
    must({"edit", "1", "--timeout", "90min"});
    EXPECT_TRUE(top.shows(HasSubstr("s/1h 30min")));
}

TEST_P(Top, KeysActOnTheSelectedJob) {
    start(2);
    submit_running(kForever);
    submit_running("echo second, attempt $CGJOB_ATTEMPT; " + kForever);
    submit(kForever, {"--delay", "1h"});
    const Tmux top(command({}), kTop);
    ASSERT_TRUE(top.shows(selects_job(1), true));
    top.press({"r"});
    EXPECT_TRUE(top.shows(HasSubstr("job 1 is running, not finished")));
    top.press({"Down", "Down", "p"});
    EXPECT_TRUE(top.shows(ContainsRegex("3 +queued +is held")));
    top.press({"p"});
    EXPECT_TRUE(top.shows(ContainsRegex("3 +queued +starts at")));

    top.press({"Up", "p"});
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex("2 +paused"), HasSubstr("second, attempt 1\n"))));
    top.press({"p"});
    EXPECT_TRUE(top.shows(ContainsRegex("2 +running")));
    top.press({"Up", "c"});
    EXPECT_TRUE(top.shows(HasSubstr("Cancel job 1?")));
    top.press({"n", "Down", "c", "y"});
    EXPECT_TRUE(top.shows(ContainsRegex("2 +cancelled")));
    top.press({"r"});
    EXPECT_TRUE(top.shows(HasSubstr("second, attempt 2\n")));
    EXPECT_TRUE(has(show(1), {{"state", "running"}, {"attempt", 1}}));
}

TEST_P(Top, KeepsWideAndHostileTextInItsPlace) {
    start();
    const std::string hostile = R"(\033]2;owned\007)";
    submit_running(kForever, {"--name", "日本語の名前"});
    submit_running(kForever, {"--name", "twelve-chars"});
    submit_running(
        fmt::format(
            R"sh(systemd-notify --status="$(printf '{0}')"; printf '\033[31mred\033[0m\n10%%\r99%%\na\tb\n{0}\377\n'; )sh",
            hostile) +
            kForever,
        {"--sd-notify", "--name", "\x1b[2J\n"});
    const Tmux top(command({}), "LANG=C " + kTop, 200, 30);
    ASSERT_TRUE(top.shows(ContainsRegex("日本語の名前  +[0-9]s.*twelve-chars  +[0-9]s")));
    const Words lines = lines_of(top.screen());
    // Each of the six takes three bytes and two columns.
    EXPECT_EQ(lines.at(3).find("s  ", lines.at(3).find("前")) - 6,
              lines.at(4).find("s  ", lines.at(4).find("chars") + 5));
    top.press({"j", "j"});
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex(R"(\\x1b\[2J\\n .*\\x1b\]2;owned\\x07 +sh)"),
                                HasSubstr("\nred\n99%\na       b\n\\x1b]2;owned\\x07\\xff\n"))));
    EXPECT_NE(top.variable("pane_title"), "owned");
}

TEST_P(Top, FillsTheTerminalAtAnySize) {
    start(1);
    must({"map", "--detach", "--", "sleep", "1000"}, numbered_lines(100));
    const Tmux top(command({}), kTop, 80, 24);
    ASSERT_TRUE(top.shows(AllOf(HasSubstr("sleep 1000 10\n"), Not(HasSubstr("sleep 1000 30\n")))));
    top.resize(120, 60);
    EXPECT_TRUE(top.shows(AllOf(HasSubstr("sleep 1000 30\n"), EndsWith("view: overview\n"))));
    top.resize(3, 2);
    EXPECT_TRUE(top.shows("cg…\nq …\n"));
    top.resize(40, 12);
    EXPECT_TRUE(top.shows(AllOf(ContainsRegex("1 +running"), ContainsRegex("\nq quit[^\n]*\n$"))));
}

TEST_P(Top, FetchesOnlyWhatItShowsOfAVeryLongQueue) {
    start(1);
    must({"map", "--detach", "--hold", "--", "echo"}, numbered_lines(50'000));
    const Process monitor(
        command({"busctl", "monitor", "--json=short", "--match", fmt::format("sender='{}'", kBusName)}));
    await("the monitor", [&] { return !monitor.err().empty(); });
    const Tmux top(command({}), kTop);
    ASSERT_TRUE(top.shows(HasSubstr("50000 queued")));
    top.press({"Tab", "Tab"});
    ASSERT_TRUE(top.shows(AllOf(HasSubstr("waiting, page 1"), HasSubstr("echo 17\n"))));
    top.press({"NPage"});
    ASSERT_TRUE(top.shows(selects_job(18), true));
    top.press({"Up"});
    ASSERT_TRUE(top.shows(selects_job(17), true));

    const auto records_sent = [&] {
        const std::string traffic = monitor.out();
        int count = 0;
        for (auto at = traffic.find("\"argv\""); at != std::string::npos;
             at = traffic.find("\"argv\"", at + 1))
            ++count;
        return count;
    };
    EXPECT_TRUE(eventually([&] { return records_sent() >= 4 * 15; }));
    EXPECT_LT(records_sent(), 200);
}

TEST_P(Top, ShowsTheEndOfALongOutput) {
    start();
    finished(submit("yes | head -c 200M; seq 3"));
    const Tmux top(command({}), kTop);
    EXPECT_TRUE(top.shows(HasSubstr("\ny\n1\n2\n3\n")));
    EXPECT_LT(peak_memory_kib(await_pid("top.pid")), sanitized() ? 180'000 : 100'000);
}

TEST_P(Top, SleepsWhileNothingRunsAndEndsWithItsTerminal) {
    start();
    submit("true", {"--hold"});
    pid_t pid = 0;
    {
        const Tmux top(command({}), "trap '' HUP; " + kTop);
        pid = await_pid("top.pid");
        finished(submit("true"));
        ASSERT_TRUE(top.shows(HasSubstr("1 success")));
        EXPECT_TRUE(eventually([&] {
            const std::string wakings = process_status(pid, "voluntary_ctxt_switches");
            std::this_thread::sleep_for(2500ms);
            return process_status(pid, "voluntary_ctxt_switches") == wakings &&
                   process_status(pid, "State").starts_with('S');
        }));
    }
    EXPECT_TRUE(eventually([&] { return !alive(pid); }));
}

TEST_P(Top, GivesTheTerminalBackWhenSuspendedOrInterrupted) {
    start();
    const Tmux top(command({}), "bash --norc");
    top.press({"cgjob top", "Enter"});
    ASSERT_TRUE(top.shows(HasSubstr("no jobs")));
    top.press({"C-z"});
    ASSERT_TRUE(top.shows(AllOf(HasSubstr("Stopped"), Not(HasSubstr("no jobs")))));
    top.resize(70, 20);
    finished(submit("true"));
    top.press({"fg", "Enter"});
    ASSERT_TRUE(top.shows(AllOf(HasSubstr("1 success"), EndsWith("view: overview\n"))));
    top.press({"C-c"});
    EXPECT_TRUE(top.shows(AllOf(HasSubstr("# fg"), Not(HasSubstr("1 success")))));
}

TEST_P(Top, SaysWhyItCannotRun) {
    EXPECT_THAT(Tmux(command({}), kTop).final_screen(),
                AllOf(HasSubstr("runner is stopped"), HasSubstr("exited 125")));
    start();
    EXPECT_TRUE(refused(cgjob({"top"}), "terminal"));
    EXPECT_THAT(Tmux(command({}), "TERM=dumb " + kTop).final_screen(),
                AllOf(HasSubstr("set TERM"), HasSubstr("exited 125")));
    EXPECT_THAT(shell("ldd /usr/bin/cgjob").out,
                AllOf(HasSubstr("libsystemd"), Not(HasSubstr("curses")), Not(HasSubstr("tinfo"))));
}

CGJOB_SUITE_OF(TopShared, UsersTest, Instance::system);

TEST_P(TopShared, NeitherShowsNorTouchesAnothersJob) {
    start();
    in_state(submit_as("alice", "echo secret; " + kForever, {"--name", "secret"}), "running");
    const Tmux top(command_as("bob", {}), kTop);
    ASSERT_TRUE(top.shows(AllOf(ContainsRegex("1 +running +alice"), HasSubstr("(job 1 is another user's"))));
    top.press({"c", "y"});
    EXPECT_TRUE(top.shows(AllOf(EndsWith("may do that\n"), Not(HasSubstr("secret")))));
    EXPECT_TRUE(has(show(1), {{"state", "running"}}));
}

}  // namespace
}  // namespace cgjob::test
