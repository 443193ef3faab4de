#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Dependencies, SchedulingTest, Instance::system);

TEST_P(Dependencies, AreNamedByIdListRangeBatchOrLastAndOutlastARestart) {
    start(8);
    const Json batch = Json::parse(must({"map", "--detach", "--json", "--hold", "--", "true"}, "a\nb\n"));
    const std::string number = batch.at(0).at("batch").dump();
    EXPECT_THAT(must({"show", "1"}), ContainsRegex("batch +" + number));
    std::vector<Id> dependants{submit("true", {"--after-ok", "last"})};
    for (const std::string& causes : Words{"2", "1,2", "1-2", "batch:" + number})
        dependants.push_back(submit("true", {"--after-ok", causes}));
    dependants.push_back(
        connect().call("Submit", "asa{sv}", 1, "true", 1, "after-end", "at", 2, Id{1}, Id{2}).at(0));
    EXPECT_EQ(waits(dependants.back(), "dependency"), "waits for jobs 1 and 2");

    must({"release", "1"});
    finished(1);
    restart();
    for (const Id id : dependants) EXPECT_EQ(waits(id, "dependency"), "waits for job 2");
    must({"release", "2"});
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
}

TEST_P(Dependencies, OnAJobThatDoesNotExistAreRefused) {
    start();
    for (const char* causes : {"1", "batch:1", "", "first"})
        EXPECT_TRUE(refused(cgjob({"submit", "--after-ok", causes, "--", "true"}), "after-ok"));
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Dependencies, FailureSpreadsAndRetryingTheCauseRevivesTheChain) {
    start(1);
    const Id cause = submit(kUntilGo + "test -e mended");
    const Id child = submit(kSignIn, {"--after-ok", str(cause)});
    const Id grandchild = submit(kSignIn, {"--after-ok", str(child)});
    submit(kSignIn, {"--after-end", "1-3"});
    go();
    const Outcome waited = cgjob({"wait", str(grandchild)});
    EXPECT_TRUE(exited(waited, 1));
    EXPECT_THAT(waited.err, HasSubstr("it needed job 2"));
    await_all_finished();
    EXPECT_EQ(results(), Json({"failure", "dependency-failed", "dependency-failed", "success"}));

    restart();
    write_file(marker("mended"), "");
    EXPECT_EQ(must({"retry", "--json", str(cause)}), "{\"retried\":3}\n");
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
    EXPECT_EQ(order(), "4\n2\n3\n");
}

TEST_P(Dependencies, ACancelledCauseFailsThoseThatNeedItsSuccessEvenIfTheyComeLater) {
    start();
    const Id cause = submit("true", {"--hold"});
    submit("true", {"--after-ok", str(cause)});
    must({"cancel", str(cause)});
    EXPECT_TRUE(exited(run_job("true", {"--after-ok", str(cause)}), 1));
    EXPECT_TRUE(exited(run_job("true", {"--after-end", str(cause)}), 0));
    EXPECT_EQ(results(), Json({"cancelled", "dependency-failed", "dependency-failed", "success"}));
}

TEST_P(Dependencies, ACauseThatWillBeRetriedHasNotFailedYet) {
    start();
    submit(kUntilGo + "test $CGJOB_ATTEMPT = 2", {"--retries", "1", "--backoff", "10ms"});
    const Id dependant = submit("true", {"--after-ok", "1"});
    go();
    EXPECT_TRUE(has(finished(dependant), {{"result", "success"}}));
}

TEST_P(Dependencies, TwentyThousandOfThemAreEachWaitedFor) {
    start(2);
    must({"map", "--detach", "--hold", "--", "true"}, numbered_lines(40'000));
    // Every other id, so that no range can stand for them; in parts, as Linux limits one argument's size.
    Words causes;
    for (Id first = 2; first < 40'000; first += 10'000) {
        causes.insert(causes.end(), {"--after-end", ""});
        for (Id id = first; id < first + 10'000; id += 2) causes.back() += str(id) + ',';
    }
    const Id listed = submit("true", causes);
    const Id of_batch = submit("true", {"--after-end", "batch:1"});
    EXPECT_THAT(waits(listed, "dependency"), EndsWith("and 19996 more"));
    must({"cancel", "1-39998"});
    restart();
    EXPECT_EQ(waits(listed, "dependency"), "waits for job 40000");
    must({"release", "40000"});
    EXPECT_TRUE(has(finished(listed), {{"result", "success"}}));
    EXPECT_EQ(waits(of_batch, "dependency"), "waits for job 39999");
}

}  // namespace
}  // namespace cgjob::test
