#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Retries, SchedulingTest, Instance::system);

TEST_P(Retries, EveryAttemptKeepsItsResultAndOutputAndRunFollowsThemAll) {
    start();
    const Outcome outcome =
        run_job("echo try $CGJOB_ATTEMPT; [ $CGJOB_ATTEMPT = 1 ] && kill -9 $$; exit $CGJOB_ATTEMPT",
                {"--retries", "2", "--backoff", "10ms"});
    EXPECT_TRUE(exited(outcome, 3));
    EXPECT_EQ(outcome.out, "try 1\ntry 2\ntry 3\n");
    restart();
    EXPECT_TRUE(has(show(1), {{"attempt", 3}, {"exit_code", 3}}));
    EXPECT_EQ(must({"log", "1"}), "try 3\n");
    EXPECT_EQ(must({"log", "--attempt", "1", "1"}), "try 1\n");
    EXPECT_EQ(connect().call("OpenOutput", "tu", Id{1}, 2).error, "");
    EXPECT_TRUE(refused(cgjob({"log", "--attempt", "4", "1"}), "no attempt 4"));
    EXPECT_THAT(must({"events", "--no-follow"}),
                AllOf(HasSubstr("queued again after signal"), HasSubstr("queued again after failure")));
}

TEST_P(Retries, LogFollowsFromOneAttemptIntoTheNext) {
    start();
    const Id id = submit_running("echo try $CGJOB_ATTEMPT; " + kUntilGo + "test $CGJOB_ATTEMPT = 3",
                                 {"--retries", "infinity", "--backoff", "10ms"});
    Process follower = cgjob_in_background({"follow", str(id)});
    await("the first line", [&] { return !follower.out().empty(); });
    go();
    EXPECT_EQ(follower.wait().out, "try 1\ntry 2\ntry 3\n");
    EXPECT_TRUE(has(show(id), {{"result", "success"}}));
}

TEST_P(Retries, TheBackoffDoubles) {
    start();
    const Words times = lines_of(run_job("date +%s.%N; false", {"--retries", "3", "--backoff", "100ms"}).out);
    ASSERT_EQ(times.size(), 4);
    for (int wait = 0; wait < 3; ++wait)
        EXPECT_GE(std::stod(times[wait + 1]) - std::stod(times[wait]), 0.1 * (1 << wait));
}

TEST_P(Retries, ABackoffFreesTheSlotAndOutlastsARestart) {
    start(1);
    const Id id =
        connect().submit({"sleep", "9"}, {{"timeout", "20ms"}, {"retries", "1"}, {"backoff", "1h"}}).at(0);
    const std::string told = waits(id, "backoff");
    EXPECT_THAT(told, StartsWith("attempt 1 failed; the next is at"));
    EXPECT_TRUE(exited(run_job("true"), 0));
    restart();
    EXPECT_EQ(waits(id, "backoff"), told);
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"attempt", 1}}));
}

TEST_P(Retries, NeverFollowACancel) {
    start();
    const Id id = submit_running(kForever, {"--retries", "infinity", "--backoff", "0"});
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"attempt", 1}}));
}

TEST_P(Retries, FailedMeansAllButSuccessAndCancelled) {
    start();
    submit("true");
    must({"cancel", str(submit("true", {"--hold"}))});
    submit("false");
    submit("kill -9 $$");
    submit(kForever, {"--timeout", "20ms"});
    must({"submit", "--", "/no/such/program"});
    await_all_finished();
    EXPECT_EQ(must({"retry", "--failed", "--json"}), "{\"retried\":4}\n");
    await_all_finished();
    EXPECT_EQ(column(all_jobs(), "attempt"), Json({1, 0, 2, 2, 2, 2}));
    EXPECT_TRUE(refused(cgjob({"retry"}), "--failed"));
}

TEST_P(Retries, OneByHandNeedsAFinishedJobAndBeginsTheRetriesAnew) {
    start();
    const Id id = submit_running(kUntilGo + "false", {"--retries", "1", "--backoff", "0"});
    EXPECT_TRUE(refused(cgjob({"retry", str(id)}), "not finished"));
    go();
    EXPECT_TRUE(has(finished(id), {{"attempt", 2}}));
    EXPECT_EQ(connect().call("RetryJobs", "a{sv}", 1, "ids", "s", "1").at(0), 1);
    EXPECT_TRUE(has(finished(id), {{"attempt", 4}}));
}

TEST_P(Retries, MakeABatchAPoolOfWorkersThatAreRespawned) {
    start();
    must({"map", "--detach", "--retries", "infinity", "--backoff", "10ms", "--", "sleep", "1000", "{}"},
         "1\n2\n3\n");
    in_state(3, "running");
    send_signal(in_state(2, "running").at("pid"), SIGKILL);
    await("the next attempt", [&] { return has(show(2), {{"state", "running"}, {"attempt", 2}}); });
    must({"cancel", "--batch", "1"});
    EXPECT_EQ(column(all_jobs(), "attempt"), Json({1, 2, 1}));
}

TEST_P(Retries, ReadAFileAgainAndRefuseAPipe) {
    start();
    write_file(marker("input"), "all of it\n");
    const Outcome twice =
        shell("cgjob run --retries 1 --backoff 0 -- sh -c 'cat; [ $CGJOB_ATTEMPT = 2 ]' <input");
    EXPECT_TRUE(exited(twice, 0));
    EXPECT_EQ(twice.out, "all of it\nall of it\n");
    EXPECT_TRUE(refused(shell("echo once | cgjob run --retries 1 -- cat"), "piped"));
    EXPECT_TRUE(has(Json::parse(must({"show", "--json", "--attempt", "1", "1"})),
                    {{"result", "failure"}, {"exit_code", 1}}));
}

TEST_P(Retries, AreWaitedForByADrain) {
    start();
    submit(kUntilGo + "[ $CGJOB_ATTEMPT = 2 ] && : >second", {"--retries", "1", "--backoff", "300ms"});
    Process shutdown = cgjob_in_background({"shutdown", "--mode", "drain"});
    ASSERT_TRUE(eventually([&] { return manager_property("State") == "closing"; }));
    go();
    await_stopped();
    EXPECT_TRUE(marked("second"));
}

TEST_P(Retries, OfAMisspeltQueueAreAnErrorThatListsTheRealOnes) {
    start();
    EXPECT_TRUE(refused(cgjob({"retry", "--failed", "--queue", "defualt"}), "only: default"));
}

}  // namespace
}  // namespace cgjob::test
