#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Submit, CGJOB_ALL_INSTANCES);

TEST_P(Submit, PrintsTheIdAloneAndDoesNotWait) {
    start();
    EXPECT_EQ(must({"submit", "--", "sleep", "1000"}), "1\n");
    EXPECT_EQ(must({"submit", "--", "sleep", "1000"}), "2\n");
    EXPECT_TRUE(has(in_state(2, "running"), {{"argv", Json::array({"sleep", "1000"})}, {"user", user()}}));
}

CGJOB_SUITE(RunCommand, Instance::system);

void interrupt_twice_at_once(const Process& client) {
    client.signal(SIGSTOP);
    await("the client to stop", [&] { return process_status(client.pid(), "State").starts_with('T'); });
    for (const int signal : {SIGTERM, SIGHUP, SIGCONT}) client.signal(signal);
}

TEST_P(RunCommand, StreamsOutputWhileTheJobRuns) {
    start();
    Process client = cgjob_in_background({"run", "--", "sh", "-c", "echo first; " + kUntilGo + "exit 5"});
    EXPECT_TRUE(eventually([&] { return client.out() == "first\n"; }));
    go();
    EXPECT_TRUE(exited(client.wait(), 5));
}

TEST_P(RunCommand, HandsOverItsStdinEvenIfTheJobMustQueue) {
    start(1);
    submit_running(kUntilGo);
    Process client = cgjob_in_background({"run", "--", "tr", "a-z", "A-Z"}, "quiet\n");
    await("the job to be queued", [&] { return all_jobs().size() == 2; });
    go();
    EXPECT_EQ(client.wait().out, "QUIET\n");
}

TEST_P(RunCommand, KeepsATerminalToItself) {
    start();
    EXPECT_THAT(shell("script --quiet --command 'cgjob run -- readlink /proc/self/fd/0' /dev/null").out,
                HasSubstr("/dev/null"));
}

TEST_P(RunCommand, IsCancelledByIntTermAndHup) {
    start();
    Id id = 0;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        Process client = cgjob_in_background({"run", "--", "sh", "-c", "echo $$; " + kForever});
        await("the job's pid", [&] { return client.out().ends_with('\n'); });
        client.signal(signal);
        EXPECT_THAT(client.wait().status, AnyOf(143, 128 + signal));
        EXPECT_FALSE(process_exists(std::stoi(client.out())));
        EXPECT_TRUE(has(show(++id), {{"result", "cancelled"}}));
    }
}

TEST_P(RunCommand, LeavesTheGraceToInterruptsThatComeTogetherAndALaterOneEndsIt) {
    start();
    const Words words = {"run", "--grace", "1h", "--", "sh", "-c"};
    Process client = cgjob_in_background(
        words + Words{"trap '" + kUntilGo + "echo tidied; exit' TERM; echo begun; sleep 1000 & wait"});
    await("the job to begin", [&] { return !client.out().empty(); });
    interrupt_twice_at_once(client);
    in_state(1, "stopping");
    go();
    EXPECT_EQ(client.wait().out, "begun\ntidied\n");
    EXPECT_TRUE(has(show(1), {{"result", "cancelled"}, {"escalated", false}}));

    Process insistent = cgjob_in_background(words + Words{kStubborn});
    await_marker("ready");
    await("the job to be killed", [&] {
        insistent.signal(SIGINT);
        return show(2).at("state") == "finished";
    });
    EXPECT_TRUE(has(show(2), {{"result", "cancelled"}, {"signal", "KILL"}}));
}

TEST_P(RunCommand, WaitsForTheDaemonToCancelAfterInterruptsThatComeTogether) {
    drop_in("cgjob.service", "[Service]\nRestartSec=1h");
    start();
    Process client = cgjob_in_background({"run", "--", "sh", "-c", "echo begun; " + kForever});
    await("the job to begin", [&] { return !client.out().empty(); });
    send_signal(daemon_pid(), SIGKILL);
    await("systemd to plan a restart", [&] { return unit_property("SubState") == "auto-restart"; });
    interrupt_twice_at_once(client);
    restart();
    EXPECT_TRUE(exited(client.wait(), 143));
    EXPECT_TRUE(has(show(1), {{"result", "cancelled"}}));
}

TEST_P(RunCommand, IsCancelledByAClosedPipe) {
    start();
    EXPECT_EQ(shell("cgjob run -- sh -c 'while echo y; do sleep 0.01; done' | head -n 1").out, "y\n");
    EXPECT_TRUE(has(finished(1), {{"result", "cancelled"}}));
}

CGJOB_SUITE(Wait, Instance::system);

TEST_P(Wait, OnSeveralSucceedsOnlyIfAllDid) {
    start();
    for (const char* script : {"true", "true", "exit 7"}) submit(script);
    EXPECT_TRUE(exited(cgjob({"wait", "1", "2"}), 0));
    EXPECT_TRUE(exited(cgjob({"wait", "1-3"}), 1));
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 1));
    EXPECT_TRUE(exited(cgjob({"wait", "last"}), 7));
    EXPECT_TRUE(exited(cgjob({"wait", "--all", "last"}), 7));
    EXPECT_TRUE(refused(cgjob({"wait", "--all", "--state", "queued"}), "--state"));
}

TEST_P(Wait, ReturnsOnlyWhenTheLastJobIsFinished) {
    start();
    submit("exit 1");
    submit_running(kUntilGo + ": >done");
    Process waiter = cgjob_in_background({"wait", "1", "2"});
    finished(submit("true"));
    EXPECT_TRUE(waiter.running());
    go();
    EXPECT_TRUE(exited(waiter.wait(), 1));
    EXPECT_TRUE(marked("done"));
}

TEST_P(Wait, GivesUpAtItsTimeoutAndLeavesTheJobAlone) {
    start();
    const Id id = submit_running(kForever);
    EXPECT_TRUE(exited(cgjob({"wait", "--timeout", "200ms", str(id)}), 124));
    EXPECT_TRUE(has(show(id), {{"state", "running"}}));
}

TEST_P(Wait, RefusesANameThatNoJobHasAndTwoValuesForOneSelector) {
    start();
    finished(submit("true", {"--name", "evaluate"}));
    for (const Words& mode : {Words{}, {"--all"}, {"--ready"}})
        EXPECT_TRUE(refused(cgjob(Words{"wait", "--name", "evalute"} + mode), "no job named \"evalute\""));
    EXPECT_TRUE(exited(cgjob({"wait", "--name", "evaluate", "--state", "running"}), 0));
    EXPECT_THAT(cgjob({"cancel", "--name", "evalute"}).err, HasSubstr("no selected job"));
    EXPECT_TRUE(refused(cgjob({"wait", "--name", "other", "--name", "evaluate"}), "--name is given twice"));
}

TEST_P(Wait, ForAllOfAQueueTakesInTheJobsThatAreSubmittedMeanwhile) {
    start(4, "[queues.crawl]");
    submit_running(kForever);
    submit_running(kUntilGo + "cgjob submit --queue crawl -- false", {"--queue", "crawl"});
    const auto watches = monitor_calls("Watch");
    Process waiter = cgjob_in_background({"wait", "--all", "--queue", "crawl"});
    await("the waiter's watch", [&] { return !watches->out().empty(); });
    go();
    EXPECT_TRUE(exited(waiter.wait(), 1));
}

TEST_P(Wait, FetchesTheEventsThatASignalLeftOutAndDoesNotListItsJobsAgain) {
    start();
    must({"map", "--detach", "--hold", "--", "true"}, numbered_lines(5000));
    const auto watches = monitor_calls("Watch");
    Process waiter = cgjob_in_background({"wait", "--batch", "1"});
    await("the waiter's watch", [&] { return !watches->out().empty(); });
    Bus bus = connect();
    for (const char* ids : {"1-2000", "2001-4000", "4001-4999", "5000"}) {
        EXPECT_TRUE(waiter.running());
        bus.call("CancelJobs", "a{sv}b", 1, "ids", "s", ids, 0).at(0);
    }
    EXPECT_TRUE(exited(waiter.wait(), 1));
    EXPECT_EQ(lines_of(watches->out()).size(), 1);
}

TEST_P(Wait, ForAllOfNothingSucceeds) {
    start();
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
}

}  // namespace
}  // namespace cgjob::test
