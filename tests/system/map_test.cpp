#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Map, Instance::system);

TEST_P(Map, RunsAJobALineAsOneBatch) {
    start();
    const std::string out = must({"map", "--", "echo", "<{}>"}, "a b\n$HOME; id\ncaf\xe9\n");
    EXPECT_THAT(lines_of(out), UnorderedElementsAre("<a b>", "<$HOME; id>", "<caf\xe9>"));
    const Json batches = column(all_jobs(), "batch");
    ASSERT_EQ(batches.size(), 3);
    EXPECT_TRUE(batches.at(0).is_number());
    EXPECT_EQ(batches, Json(3, batches.at(0)));
}

TEST_P(Map, AppendsTheLineWhereThereAreNoBraces) {
    start();
    EXPECT_EQ(must({"map", "--", "echo", "got"}, "this\n"), "got this\n");
}

TEST_P(Map, PrintsEachJobsOutputWhole) {
    start(2);
    // Each job prints its second line only after the other has printed its first.
    const std::string script = "echo {}; : >{}; until [ -e a ] && [ -e b ]; do sleep 0.02; done; echo {}";
    EXPECT_THAT(must({"map", "--", "sh", "-c", script}, "a\nb\n"), AnyOf("a\na\nb\nb\n", "b\nb\na\na\n"));
}

TEST_P(Map, FailsIfAnyJobDidAndStillRunsTheRest) {
    start();
    const Outcome outcome =
        cgjob({"map", "--", "sh", "-c", "echo {}; echo oops{} >&2; exit {}"}, "0\n9\n0\n");
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_THAT(lines_of(outcome.out), UnorderedElementsAre("0", "0", "9"));
    EXPECT_THAT(outcome.err, HasSubstr("oops9\n"));
}

TEST_P(Map, DetachPrintsTheIdsAndDoesNotWait) {
    start();
    EXPECT_EQ(must({"map", "--detach", "--", "sleep", "{}"}, "1000\n1000\n1000\n"), "1\n2\n3\n");
}

TEST_P(Map, OfNothingSucceeds) {
    start();
    EXPECT_EQ(must({"map", "--", "false"}), "");
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Map, RunsEachOfThousandsOnce) {
    start(2);
    const Outcome outcome = shell("seq 3000 | cgjob map -- /bin/echo {} | sort -n", 3 * patience());
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_TRUE(outcome.out == numbered_lines(3000));
}

TEST_P(Map, StoresABatchsEnvironmentOnce) {
    start(1);
    submit_running(kForever);
    const auto before = bytes_under(state_folder());
    must({"map", "--detach", "--env", "LARGE=" + std::string(50'000, 'x'), "--", "true"},
         numbered_lines(1000));
    EXPECT_LT(bytes_under(state_folder()), before + 5'000'000);
}

}  // namespace
}  // namespace cgjob::test
