#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

const std::string kTwoGpus = "[resources.gpu]\nitems = [\"0\", \"1\"]\nenv = \"CUDA_VISIBLE_DEVICES\"\n";
const std::string kTwoDisks = "[resources.disk]\ncount = 2\n";

class ResourcesTest : public SchedulingTest {
protected:
    Id take(const std::string& need) const { return submit(kForever, {"--resource", need}); }
    Json holdings(Id id) const { return in_state(id, "running").at("resources"); }
};

CGJOB_SUITE_OF(Resources, ResourcesTest, Instance::system);

TEST_P(Resources, AShareComesFromTheLeastLoadedItemAndShowSaysWhoIsInTheWay) {
    start(8, kTwoGpus + "shares = 2");
    for (const char* item : {"gpu:0", "gpu:1", "gpu:0", "gpu:1"})
        EXPECT_EQ(holdings(take("gpu=1")), Json({item}));
    const Id blocked = take("gpu");
    restart();
    EXPECT_EQ(waits(blocked, "resources"), "needs gpu=1; held by jobs 1, 2, 3 and 4");
    EXPECT_THAT(must({"show", str(blocked)}), ContainsRegex("reason +needs gpu=1; held by jobs 1"));
    EXPECT_THAT(must({"show", "2"}), ContainsRegex("resources +gpu:1"));
    must({"cancel", "2"});
    EXPECT_EQ(holdings(blocked), Json({"gpu:1"}));
}

TEST_P(Resources, TwoAreDistinctItemsAndAWholeOneIsNotShared) {
    start(8, kTwoGpus + "shares = 2");
    const Id both = take("gpu=2");
    EXPECT_EQ(holdings(both), Json::array({"gpu:0", "gpu:1"}));
    const Id whole = take("gpu=1:all");
    waits(whole, "resources");
    must({"cancel", str(both)});
    EXPECT_EQ(holdings(whole), Json({"gpu:0"}));
    EXPECT_EQ(holdings(take("gpu")), Json({"gpu:1"}));
    EXPECT_EQ(holdings(take("gpu")), Json({"gpu:1"}));
    waits(take("gpu"), "resources");
}

TEST_P(Resources, TheVariableNamesWhatAJobHoldsWhateverItsSubmitterHad) {
    start(8, kTwoGpus);
    const auto seen = [&](const std::string& options) {
        return shell("CUDA_VISIBLE_DEVICES=7 cgjob run " + options + " -- printenv CUDA_VISIBLE_DEVICES").out;
    };
    EXPECT_EQ(seen("--resource gpu=2"), "0,1\n");
    holdings(take("gpu"));
    EXPECT_EQ(seen("--resource gpu=1"), "1\n");
    EXPECT_EQ(seen(""), "\n");
}

TEST_P(Resources, AreTakenTogetherOrNotAtAllAndABlockedJobHoldsUpNoOther) {
    start(8, kTwoGpus + kTwoDisks);
    const Id holder = take("disk=2");
    EXPECT_EQ(holdings(holder), Json({"disk=2"}));
    const Id both = connect().submit({"sleep", "1000"}, {{"resource", "gpu=2,disk=1"}}).at(0);
    EXPECT_EQ(waits(both, "resources"), "needs disk=1; held by job 1");
    EXPECT_TRUE(exited(run_job("true", {"--resource", "gpu=2"}), 0));
    EXPECT_TRUE(exited(run_job("true"), 0));
    must({"cancel", str(holder)});
    EXPECT_EQ(holdings(both), Json({"disk=1", "gpu:0", "gpu:1"}));
}

TEST_P(Resources, ALargeRequestIsNotStarvedBySmallOnes) {
    start(8, kTwoDisks);
    const Id earlier = take("disk");
    const Id large = take("disk=2");
    const Id passing = take("disk");
    holdings(passing);
    const Id next = take("disk");
    must({"cancel", str(earlier)});
    EXPECT_THAT(waits(next, "resources"), HasSubstr("kept for an earlier job"));
    must({"cancel", str(passing)});
    EXPECT_EQ(holdings(large), Json({"disk=2"}));
}

TEST_P(Resources, WhatCanNeverFitIsRefusedAtSubmission) {
    start(8, kTwoGpus + "shares = 4\n" + kTwoDisks);
    for (const auto& [need, cause] :
         {std::pair{"gpu=3", "gpu"}, {"disk=3", "disk"}, {"tpu", "gpu"}, {"gpu=x", "gpu=2"}})
        EXPECT_TRUE(refused(cgjob({"submit", "--resource", need, "--", "true"}), cause));
    EXPECT_NE(connect().submit({"true"}, {{"resource", "disk=3"}}).error, "");
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Resources, NoItemIsEverUsedByTwoJobsOfABusyBatch) {
    start(8, kTwoGpus);
    const std::string script =
        "mkdir gpu$CUDA_VISIBLE_DEVICES && sleep 0.01 && rmdir gpu$CUDA_VISIBLE_DEVICES # {}";
    EXPECT_TRUE(exited(cgjob({"map", "--resource", "gpu", "--", "sh", "-c", script}, numbered_lines(60)), 0));
}

}  // namespace
}  // namespace cgjob::test
