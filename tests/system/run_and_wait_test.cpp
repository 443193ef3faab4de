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

TEST_P(Wait, ForAllOfNothingSucceeds) {
    start();
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
}

}  // namespace
}  // namespace cgjob::test
