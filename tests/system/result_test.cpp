#include <fcntl.h>
#include <sys/file.h>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Results, Instance::system);

TEST_P(Results, AnExitCodeIsReportedAndPassedOnAsItIs) {
    start();
    Id id = 0;
    for (const int code : {0, 1, 124, 125, 127, 137, 143, 255}) {
        EXPECT_TRUE(exited(run_job(fmt::format("exit {}", code)), code));
        EXPECT_TRUE(
            has(show(++id),
                {{"result", code == 0 ? "success" : "failure"}, {"exit_code", code}, {"signal", nullptr}}));
        EXPECT_TRUE(exited(cgjob({"wait", str(id)}), code));
    }
}

TEST_P(Results, AJobThatKillsItselfReadsSignal) {
    start();
    Id id = 0;
    for (const auto& [name, number] : {std::pair{"TERM", SIGTERM}, {"KILL", SIGKILL}, {"SEGV", SIGSEGV}}) {
        EXPECT_TRUE(exited(run_job(fmt::format("kill -{} $$", name)), 128 + number));
        EXPECT_TRUE(has(show(++id), {{"result", "signal"}, {"signal", name}, {"exit_code", nullptr}}));
    }
}

TEST_P(Results, ACancelledJobThatExitsZeroReadsCancelled) {
    start();
    const Id id = submit("trap 'exit 0' TERM; : >ready; " + kUntilGo);
    await_marker("ready");
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"exit_code", 0}}));
    EXPECT_TRUE(exited(cgjob({"wait", str(id)}), 143));
}

TEST_P(Results, ATimeoutStopsTheJobEvenIfItThenExitsZero) {
    start();
    EXPECT_TRUE(exited(run_job("trap 'exit 0' TERM; " + kUntilGo, {"--timeout", "500ms"}), 124));
    const Json job = show(1);
    EXPECT_TRUE(has(job, {{"result", "timeout"}, {"exit_code", 0}, {"escalated", false}}));
    EXPECT_THAT(seconds_between(job, "started_at", "signalled_at"),
                AllOf(::testing::Gt(0.45), ::testing::Lt(2)));
}

TEST_P(Results, TimeInTheQueueDoesNotCountTowardsATimeout) {
    start(1);
    submit(kForever, {"--timeout", "1s"});
    EXPECT_TRUE(exited(run_job("true", {"--timeout", "700ms"}), 0));
}

TEST_P(Results, KillFollowsTheGrace) {
    start();
    const Json job = finished(submit(kStubborn, {"--timeout", "500ms", "--grace", "500ms"}));
    EXPECT_TRUE(has(job, {{"result", "timeout"}, {"signal", "KILL"}, {"escalated", true}}));
    EXPECT_THAT(seconds_between(job, "signalled_at", "exited_at"),
                AllOf(::testing::Gt(0.45), ::testing::Lt(2)));
}

TEST_P(Results, TheFirstCauseWins) {
    start();
    const Id id = submit(kStubborn, {"--timeout", "500ms", "--grace", "1h"});
    in_state(id, "stopping");
    must({"cancel", "--now", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "timeout"}}));
}

TEST_P(Results, LeftoversAreStoppedAfterTwoSecondsAndSpoilOnlyASuccess) {
    start();
    const Id spoiled = submit("sleep 1000 & echo $! >child");
    const Id failed = submit("sleep 1000 & exit 3");
    const Id expected = submit("sleep 1000 & echo $! >expected", {"--leftovers", "kill"});

    EXPECT_TRUE(exited(cgjob({"wait", str(spoiled)}), 1));
    EXPECT_FALSE(process_exists(await_pid("child")));
    EXPECT_TRUE(has(show(spoiled), {{"result", "leftovers"}, {"exit_code", 0}, {"leftovers", 1}}));
    EXPECT_GT(seconds_between(show(spoiled), "exited_at", "signalled_at"), 1.9);
    EXPECT_TRUE(has(finished(failed), {{"result", "failure"}, {"exit_code", 3}, {"leftovers", 1}}));
    EXPECT_TRUE(has(finished(expected), {{"result", "success"}, {"leftovers", 1}}));
    EXPECT_FALSE(process_exists(await_pid("expected")));
}

TEST_P(Results, AChildThatEndsSoonAfterTheMainProcessIsNoLeftover) {
    start();
    const Outcome outcome = run_job("(while [ -e /proc/$$ ]; do sleep 0.1; done; echo late) &");
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_EQ(outcome.out, "late\n");
}

TEST_P(Results, LeftoversWaitOutlastsTheTwoSeconds) {
    start();
    const Id patient = submit("(" + kUntilGo + "echo late) &", {"--leftovers", "wait"});
    finished(submit("sleep 1000 &"));
    EXPECT_NE(show(patient).at("state"), "finished");
    go();
    EXPECT_TRUE(has(finished(patient), {{"result", "success"}}));
    EXPECT_EQ(must({"log", str(patient)}), "late\n");
}

TEST_P(Results, SpawnFailedSaysWhatWasMissing) {
    start();
    write_file(marker("plain-file"), "true\n");
    const auto expect_failure = [&](const Words& arguments, int status, const std::string& culprit) {
        const Outcome outcome = cgjob(Words{"run"} + arguments);
        EXPECT_TRUE(exited(outcome, status));
        EXPECT_THAT(outcome.err, HasSubstr(culprit));
        const Json job = all_jobs().back();
        EXPECT_TRUE(has(job, {{"result", "spawn-failed"}}));
        EXPECT_THAT(job.at("detail").get<std::string>(), HasSubstr(culprit));
    };
    expect_failure({"--", "no-such-program"}, 127, "no-such-program");
    expect_failure({"--cwd", "/no/such/folder", "--", "true"}, 127, "/no/such/folder");
    expect_failure({"--", "./plain-file"}, 126, "plain-file");
}

TEST_P(Results, FiveHundredJobsThatExitAtOnceAreAllReaped) {
    constexpr int kJobs = 500;
    start(kJobs);
    const int gate = open(marker("gate").c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0644);
    ASSERT_EQ(flock(gate, LOCK_EX), 0);
    must(
        {"map", "--detach", "--", "sh", "-c", "echo >>arrived; flock --shared gate true; exit $(({} % 100))"},
        numbered_lines(kJobs));
    await("all jobs to run", [&] { return read_marker("arrived").size() == kJobs; });
    close(gate);

    await_all_finished();
    const Json jobs = all_jobs();
    ASSERT_EQ(jobs.size(), kJobs);
    for (const Json& job : jobs) EXPECT_TRUE(has(job, {{"exit_code", job.at("id").get<int>() % 100}}));
    EXPECT_THAT(children_of(keeper_pid()), IsEmpty());
}

}  // namespace
}  // namespace cgjob::test
