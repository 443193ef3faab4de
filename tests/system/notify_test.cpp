#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

class NotifyTest : public RunnerTest {
protected:
    // Runs perl with `say_(TEXT)`, which sends one message to $NOTIFY_SOCKET.
    static std::string speaking(const std::string& code) {
        return R"(perl -MSocket -e 'socket S, AF_UNIX, SOCK_DGRAM, 0;
            sub say_ { send S, $_[0], 0, pack_sockaddr_un("\0" . substr $ENV{NOTIFY_SOCKET}, 1) or die $! } )" +
               code + "'; ";
    }

    Words event_texts(const std::string& kind) const {
        Words texts;
        for (const auto& line : lines_of(must({"events", "--since", "0", "--no-follow", "--json"}))) {
            const Json event = Json::parse(line);
            if (event.at("kind") == kind) texts.push_back(event.at("text").is_null() ? "" : event.at("text"));
        }
        return texts;
    }
};

CGJOB_SUITE_OF(Readiness, NotifyTest, CGJOB_ALL_INSTANCES);

TEST_P(Readiness, SystemdNotifyFromAScriptSatisfiesAWaiter) {
    start();
    const Id id = submit_running(
        kUntilGo + "systemd-notify --ready --status=serving && : >returned; " + kForever, {"--sd-notify"});
    EXPECT_TRUE(exited(cgjob({"wait", "--ready", "--timeout", "50ms", str(id)}), 124));
    Process waiter = cgjob_in_background({"wait", "--ready", str(id)});
    go();
    EXPECT_TRUE(exited(waiter.wait(), 0));
    EXPECT_TRUE(has(show(id), {{"state", "running"}, {"ready", true}, {"status_text", "serving"}}));
    EXPECT_THAT(must({"list"}), HasSubstr("serving"));
    await_marker("returned");
    EXPECT_EQ(event_texts("ready").size(), 1);
}

CGJOB_SUITE_OF(Notify, NotifyTest, Instance::system);

TEST_P(Notify, AWaitByNamePassesOverAnEarlierJobOfThatName) {
    start();
    const Words options = {"--sd-notify", "--name", "database"};
    finished(submit("exit 3", options));
    EXPECT_TRUE(exited(cgjob({"wait", "--ready", "--name", "database"}), 3));
    submit("systemd-notify --ready; " + kForever, options);
    EXPECT_TRUE(exited(cgjob({"wait", "--ready", "--name", "database"}), 0));

    must(Words{"map", "--detach", "--sd-notify", "--name", "worker", "--", "sh", "-c",
               "[ $0 = 2 ] || exit; systemd-notify --ready; " + kForever, "{}"},
         "1\n2\n");
    finished(3);
    EXPECT_TRUE(exited(cgjob({"wait", "--ready", "--name", "worker"}), 1));
}

TEST_P(Notify, EachJobThatAsksHasASocketOfItsOwn) {
    start();
    submit("echo $NOTIFY_SOCKET >first; " + kForever, {"--sd-notify"});
    await("the first socket", [&] { return read_marker("first").size() > 1; });
    EXPECT_THAT(run_job("echo $NOTIFY_SOCKET", {"--sd-notify"}).out,
                AllOf(StartsWith("@"), Not(read_marker("first"))));
    EXPECT_EQ(run_job("echo ${NOTIFY_SOCKET-none}").out, "none\n");
    EXPECT_TRUE(exited(cgjob({"wait", "--ready", "2"}), 1));
}

TEST_P(Notify, AFloodOfStatusesIsThinnedButTheLastArrives) {
    start();
    const Id id = submit(speaking(R"(say_ "STATUS=step $_" for 1..5000)") + kUntilGo +
                             speaking(R"(say_ "STATUS=nearly"; say_ "STATUS=done")"),
                         {"--sd-notify"});
    EXPECT_TRUE(eventually([&] { return show(id).at("status_text") == "step 5000"; }));
    go();
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"status_text", "done"}}));
    EXPECT_LE(event_texts("status").size(), 2 + 2 * seconds_between(job, "started_at", "finished_at"));
    EXPECT_THAT(event_texts("status"), Contains("step 5000"));
}

TEST_P(Notify, AStatusIsBoundedText) {
    start();
    const Id id = submit(speaking(R"(say_ "STATUS=\e[2J\xff" . "x" x 20000 . "\nREADY=1")"), {"--sd-notify"});
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"ready", true}}));
    EXPECT_EQ(job.at("status_text"), "\x1b[2J\uFFFD" + std::string(993, 'x'));
    for (const Words& verb : {Words{"list"}, {"show", "1"}, {"events", "--since", "0", "--no-follow"}})
        EXPECT_THAT(must(verb), Not(HasSubstr("\x1b")));
}

TEST_P(Notify, WhatIsSaidWithNoDaemonIsNotLost) {
    start();
    const Id id = submit_running(kUntilGo + "systemd-notify --ready --status=alone; : >said; " + kForever,
                                 {"--sd-notify"});
    take_daemon_away();
    go();
    await_marker("said");
    bring_daemon_back();
    must({"wait", "--ready", str(id)});
    EXPECT_TRUE(has(show(id), {{"status_text", "alone"}}));
}

TEST_P(Notify, AnotherUserIsHeardOnlyFromInsideTheJob) {
    start();
    const std::string as_bob = "setpriv --reuid bob systemd-notify ";
    const Id id = submit("echo $NOTIFY_SOCKET >socket; " + kUntilGo + as_bob + "--status=inside; " + kForever,
                         {"--sd-notify"});
    await("the socket's name", [&] { return read_marker("socket").ends_with('\n'); });
    ASSERT_TRUE(exited(shell("NOTIFY_SOCKET=$(<socket) " + as_bob + "--ready"), 0));
    go();
    EXPECT_TRUE(eventually([&] { return show(id).at("status_text") == "inside"; }));
    EXPECT_TRUE(has(show(id), {{"ready", false}}));
}

}  // namespace
}  // namespace cgjob::test
