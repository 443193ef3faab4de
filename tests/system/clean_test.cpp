#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Clean, Instance::system);

TEST_P(Clean, ForgetsOnlySuccessesUnlessToldMore) {
    start();
    for (const char* script : {"true", "false", "false", "true"}) finished(submit(script));
    submit_running(kForever);

    must({"clean"});
    EXPECT_EQ(column(all_jobs(), "id"), Json({2, 3, 5}));
    EXPECT_TRUE(refused(cgjob({"show", "1"})));
    must({"clean", "2"});
    EXPECT_EQ(column(all_jobs(), "id"), Json({3, 5}));
    must({"clean", "--all"});
    EXPECT_EQ(column(all_jobs(), "id"), Json::array({5}));
}

TEST_P(Clean, ErasesOutputAndEnvironmentFromTheDisk) {
    start();
    finished(submit("echo $WORD-small", {"--env", "WORD=swordfish"}));
    finished(submit("seq 50000; echo $WORD-large", {"--env", "WORD=swordfish"}));
    for (const char* secret : {"WORD=swordfish", "swordfish-small", "swordfish-large"}) {
        ASSERT_THAT(files_containing(state_folder(), secret), Not(IsEmpty())) << secret;
    }
    must({"clean"});
    EXPECT_THAT(files_containing(state_folder(), "swordfish"), IsEmpty());
}

TEST_P(Clean, LeavesTheRestOfABatchItsEnvironment) {
    start(1);
    must({"map", "--detach", "--env", "WORD=kept", "--", "sh", "-c", "{}"},
         "true\n" + kUntilGo + "\necho $WORD\n");
    finished(1);
    must({"clean"});
    restart();
    go();
    EXPECT_EQ(must({"log", "-f", "3"}), "kept\n");
}

TEST_P(Clean, NeverFreesAnIdForReuse) {
    start();
    must({"map", "--", "true"}, numbered_lines(3));
    must({"clean"});
    ASSERT_EQ(all_jobs(), Json::array());
    stop();
    launch();
    EXPECT_EQ(submit("true"), 4);
}

CGJOB_SUITE(Queues, Instance::system);

TEST_P(Queues, DefaultHasASlotForEachCpuWithoutAnyConfig) {
    launch();
    const Json queues = Json::parse(must({"queue", "list", "--json"}));
    ASSERT_EQ(queues.size(), 1);
    EXPECT_TRUE(has(queues.at(0), {{"name", "default"}, {"slots", std::stoi(output_of({{"nproc"}}))}}));
}

TEST_P(Queues, OneSlotRunsJobsOneAtATimeInOrder) {
    start(1);
    must({"map", "--", "sh", "-c", "mkdir alone && echo {} >>order && sleep 0.01 && rmdir alone"},
         numbered_lines(20));
    EXPECT_EQ(read_marker("order"), numbered_lines(20));
}

TEST_P(Queues, MoreSlotsStartJobsAtOnceAndFewerStopNone) {
    start(1);
    for (int job = 0; job < 4; ++job) submit(kForever);
    must({"queue", "set", "default", "--slots", "3"});
    for (const Id id : {1, 2, 3}) in_state(id, "running");
    must({"queue", "set", "default", "--slots", "1"});
    must({"cancel", "1"});
    EXPECT_TRUE(has(Json::parse(must({"queue", "list", "--json"})).at(0),
                    {{"slots", 1}, {"running", 2}, {"queued", 1}}));
}

TEST_P(Queues, ANewQueueIsStoredAndHasItsOwnSlots) {
    start(1);
    submit_running(kForever);
    must({"queue", "set", "other", "--slots", "1"});
    restart();
    EXPECT_TRUE(
        has(finished(submit("true", {"--queue", "other"})), {{"queue", "other"}, {"result", "success"}}));
}

}  // namespace
}  // namespace cgjob::test
