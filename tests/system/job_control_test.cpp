#include "system/support/placement.hpp"

namespace cgjob::test {
namespace {

class Control : public PlacedTest {
protected:
    bool frozen(Id id) const { return read_file(folder_of(id) / "cgroup.events").ends_with("frozen 1\n"); }
    // Lets at least this much time pass for the keeper.
    void outlast(const std::string& duration) const { finished(submit(kForever, {"--timeout", duration})); }
    // A job with a timeout of a second, which this command has reached in time.
    Id beat_a_timeout(const Words& words) const {
        Id id = 0;
        await("the command to come before the timeout", [&] {
            id = submit(kForever, {"--timeout", "1s"});
            await("the job to start", [&] { return show(id).at("state") != "queued"; });
            return cgjob(words + Words{str(id)}).status == 0 && show(id).at("signalled_at").is_null();
        });
        return id;
    }
};
CGJOB_PLACEMENT(Plain, Control, Instance::system);
CGJOB_PLACEMENT(Scoped, Control, Instance::user);

// Both processes note each USR1 in a file of their own.
const std::string kListeningPair =
    R"(listen='trap "echo >>$0" USR1; : >$0-listens; while :; do sleep 0.02; done'
    setsid sh -c "$listen" child & exec sh -c "$listen" main)";

TEST_P(Control, APausedJobIsFrozenAndKeepsItsSlot) {
    start(1);
    const Id id = submit_running(kUntilGo);
    const Id next = submit("true");
    must({"pause", str(id)});
    EXPECT_TRUE(frozen(id));
    go();
    EXPECT_TRUE(has(show(id), {{"state", "paused"}}));
    EXPECT_TRUE(has(show(next), {{"state", "queued"}, {"reason", "slots"}}));

    must({"resume", str(id)});
    EXPECT_TRUE(has(finished(id), {{"result", "success"}}));
    EXPECT_THAT(must({"events", "--since", "0", "--no-follow"}),
                ContainsRegex("job 1 paused.*job 1 resumed"));
}

TEST_P(Control, APauseStopsTheTimeoutAndSurvivesARestart) {
    start();
    const Id id = beat_a_timeout({"pause"});
    crash_daemon();
    outlast("1s");
    EXPECT_TRUE(has(show(id), {{"state", "paused"}}));
    EXPECT_TRUE(frozen(id));

    must({"resume", str(id)});
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"result", "timeout"}}));
    EXPECT_GT(seconds_between(job, "started_at", "signalled_at"), 2);
}

TEST_P(Control, APausedJobIsCancelledGracefully) {
    start();
    const Id id = submit("trap 'echo tidied; exit 0' TERM; : >ready; " + kUntilGo);
    await_marker("ready");
    must({"pause", str(id)});
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"exit_code", 0}, {"escalated", false}}));
    EXPECT_EQ(must({"log", str(id)}), "tidied\n");
}

TEST_P(Control, APausedJobDoesNotOutlastTheRunnersStop) {
    start(4, "[stop]\ntimeout = \"100ms\"");
    const Id id = submit_running(kForever);
    must({"pause", str(id)});
    stop();
    launch();
    EXPECT_TRUE(has(show(id), {{"result", "interrupted"}, {"signal", "TERM"}}));
}

TEST_P(Control, ASignalReachesTheWholeJobOrItsMainProcess) {
    start();
    const Id id = submit(kListeningPair);
    for (const char* name : {"main-listens", "child-listens"}) await_marker(name);
    must({"signal", "--main", "USR1", str(id)});
    await_marker("main");
    must({"signal", "USR1", str(id)});
    EXPECT_TRUE(eventually([&] { return read_marker("main") == "\n\n" && marked("child"); }));

    must({"signal", "KILL", str(id)});
    EXPECT_TRUE(has(finished(id), {{"result", "signal"}, {"signal", "KILL"}}));
    EXPECT_EQ(read_marker("child"), "\n");
    EXPECT_TRUE(refused(cgjob({"signal", "USR1", str(id)})));
}

TEST_P(Control, ASignalToAPausedJobWaitsForItsResume) {
    start();
    const Id id = submit(kListeningPair);
    for (const char* name : {"main-listens", "child-listens"}) await_marker(name);
    must({"pause", str(id)});
    must({"signal", "USR1", str(id)});
    outlast("100ms");
    EXPECT_TRUE(frozen(id));
    EXPECT_FALSE(marked("main"));
    must({"resume", str(id)});
    EXPECT_TRUE(eventually([&] { return marked("main") && marked("child"); }));
}

TEST_P(Control, AnEditMovesARunningJobsTimeoutEitherWay) {
    start();
    const Id id = beat_a_timeout({"edit", "--timeout", "1h"});
    restart();
    outlast("1s");
    EXPECT_TRUE(has(show(id), {{"state", "running"}}));
    EXPECT_TRUE(refused(cgjob({"edit", str(id), "--cwd", "/"}), "cwd"));
    must({"edit", str(id), "--timeout", "1s"});
    EXPECT_TRUE(has(finished(id), {{"result", "timeout"}}));
    EXPECT_TRUE(refused(cgjob({"edit", str(id), "--timeout", "1h"}), "finished"));
}

TEST_P(Control, AnEditChangesAnyOptionOfAQueuedJob) {
    start(1);
    submit_running(kUntilGo);
    const Id id = submit("echo $WORD $PWD $(nice) $(umask)", {"--env", "WORD=old"});
    must({"edit", str(id), "--env", "WORD=new", "--cwd", "/usr", "--nice", "3", "--umask", "027", "--name",
          "edited"});
    restart();
    go();
    EXPECT_TRUE(has(finished(id), {{"name", "edited"}, {"cwd", "/usr"}}));
    EXPECT_EQ(must({"log", str(id)}), "new /usr 3 0027\n");
}

}  // namespace
}  // namespace cgjob::test
