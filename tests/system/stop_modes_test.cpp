#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Stop, CGJOB_ALL_INSTANCES);

TEST_P(Stop, FinishLetsRunningJobsEndAndKeepsTheQueue) {
    start(1);
    const Id running = submit_running(kUntilGo + "echo whole");
    const Id queued = submit("echo >>ran");
    begin_stop();
    go();
    await_stopped();
    EXPECT_FALSE(marked("ran"));

    launch();
    EXPECT_TRUE(has(show(running), {{"result", "success"}}));
    EXPECT_EQ(must({"log", str(running)}), "whole\n");
    finished(queued);
    EXPECT_EQ(read_marker("ran"), "\n");
}

TEST_P(Stop, FinishInterruptsWhatOutlastsTheTimeout) {
    start(4, "[stop]\ntimeout = \"500ms\"");
    const Id id = submit("setsid sleep 1000 & trap 'exit 0' TERM; echo $! >child; " + kUntilGo);
    const pid_t child = await_pid("child");
    const Stopwatch stopwatch;
    stop();
    EXPECT_GE(stopwatch.elapsed(), 500ms);
    EXPECT_FALSE(process_exists(child));

    launch();
    EXPECT_TRUE(has(show(id), {{"result", "interrupted"}, {"exit_code", 0}}));
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 143));
}

TEST_P(Stop, DrainRunsTheQueueToo) {
    start(1, "[stop]\nmode = \"drain\"");
    submit_running(kUntilGo);
    must({"map", "--detach", "--", "sh", "-c", "echo {} >>ran"}, numbered_lines(5));
    begin_stop();
    EXPECT_TRUE(eventually([&] { return manager_property("Status").starts_with("Closing (drain)"); }));
    go();
    await_stopped();
    EXPECT_EQ(read_marker("ran"), numbered_lines(5));
}

TEST_P(Stop, InterruptBeginsTheStopSequenceAtOnce) {
    start(1, "[stop]\nmode = \"interrupt\"\ntimeout = \"1min\"");
    const Id running = submit_running(kForever);
    const Id queued = submit(": >ran");
    stop();
    EXPECT_FALSE(marked("ran"));

    launch();
    EXPECT_TRUE(has(show(running), {{"result", "interrupted"}, {"signal", "TERM"}}));
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
}

TEST_P(Stop, ShutdownsModeOverridesTheConfigAndReturnsWhenItIsOver) {
    start(4, "[stop]\nmode = \"drain\"");
    const pid_t pid = show(submit_running(kForever)).at("pid");
    must({"shutdown", "--mode", "interrupt"});
    EXPECT_FALSE(process_exists(pid));
    await_stopped();
}

TEST_P(Stop, ASecondSignalGoesStraightToTheStopSequence) {
    configure(4, "[stop]\nmode = \"drain\"");
    for (const int signal : {SIGTERM, SIGINT}) {
        launch();
        const Id id = submit_running(kForever);
        const pid_t target = standalone() ? supervisor_pid() : daemon_pid();
        send_signal(target, signal);
        await("the stop to begin", [&] { return manager_property("State") == "closing"; });
        EXPECT_TRUE(has(show(id), {{"state", "running"}}));
        send_signal(target, signal);
        await_stopped();
    }
    launch();
    EXPECT_EQ(column(all_jobs(), "result"), Json(2, "interrupted"));
}

TEST_P(Stop, RefusesSubmissionsButServesReadingWaitingAndCancelling) {
    start();
    const Id finishing = submit_running("echo so far; " + kUntilGo + "echo the end; exit 6");
    const Id doomed = submit_running(kForever);
    begin_stop();
    Process waiter = cgjob_in_background({"wait", str(finishing)});
    Process follower = cgjob_in_background({"log", "-f", str(finishing)});

    EXPECT_TRUE(refused(cgjob({"submit", "--", "true"}), "stopping"));
    EXPECT_EQ(all_jobs().size(), 2);
    must({"cancel", str(doomed)});
    EXPECT_TRUE(has(show(doomed), {{"result", "cancelled"}}));
    await("the follower to follow", [&] { return follower.out() == "so far\n"; });

    go();
    EXPECT_TRUE(exited(waiter.wait(), 6));
    EXPECT_EQ(follower.wait().out, "so far\nthe end\n");
}

TEST_P(Stop, ReleasesAClientWhoseJobStaysQueued) {
    start(1, "[stop]\nmode = \"interrupt\"");
    submit_running(kForever);
    Process client = cgjob_in_background({"run", "--", "true"});
    await("the job to be queued", [&] { return all_jobs().size() == 2; });
    stop();
    EXPECT_TRUE(refused(client.wait()));
}

TEST_P(Stop, RequeuesAnInterruptedJobOnlyIfItIsRerunnable) {
    start(4, "[stop]\nmode = \"interrupt\"");
    const Id once = submit("echo >>once; " + kUntilGo);
    const Id again = submit("echo $CGJOB_ATTEMPT >>again; " + kUntilGo, {"--rerunnable"});
    await("both to run", [&] { return !read_marker("once").empty() && !read_marker("again").empty(); });
    stop();
    go();
    launch();
    EXPECT_TRUE(has(finished(again), {{"result", "success"}, {"attempt", 2}}));
    EXPECT_TRUE(has(show(once), {{"result", "interrupted"}}));
    EXPECT_EQ(read_marker("again"), "1\n2\n");
    EXPECT_EQ(read_marker("once"), "\n");
}

}  // namespace
}  // namespace cgjob::test
