#include <gmock/gmock.h>

#include "cgjob/store/queries.hpp"
#include "store/workload.hpp"

namespace cgjob::scheduling_test {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using workload::Bench;

const Resources two_gpus = {{"gpu", {.items = {"a", "b"}, .shares = 1}}};
const OptionTexts one_gpu = {{"resource", {"gpu=1"}}};
const OptionTexts both_gpus = {{"resource", {"gpu=2"}}};

Queues with_slots(std::uint32_t slots) {
    return {{"default", {.slots = slots}}};
}

TEST(Scheduling, LetsSmallJobsPassALargeOneOnlyWhileAnEarlierJobIsInItsWay) {
    Bench bench(with_slots(8), two_gpus);
    bench.submit(one_gpu);
    bench.submit(both_gpus);
    bench.submit(one_gpu, 100);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}, JobId{3}));
    bench.exit(JobId{3}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{4}));

    bench.exit(JobId{1}, 0);
    bench.restart();
    const JobId plain = bench.submit({}).first;
    EXPECT_THAT(bench.end_turn(), ElementsAre(plain));
    EXPECT_EQ(bench.runner().explain(JobId{2}).words, "needs gpu=2; held by job 4");
    EXPECT_EQ(bench.runner().explain(JobId{5}).words, "needs gpu=1; that is kept for an earlier job");
    bench.exit(JobId{4}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{2}));
}

TEST(Scheduling, KeepsForALargeRequestTheItemThatOnlyLaterJobsAreOn) {
    Bench bench(with_slots(8), {{"gpu", {.items = {"a", "b"}, .shares = 2}}});
    bench.submit(one_gpu, 2);
    bench.submit({{"resource", {"gpu=1:all"}}});
    bench.submit(one_gpu, 100);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}, JobId{2}, JobId{4}, JobId{5}));
    bench.exit(JobId{2}, 0);
    bench.exit(JobId{4}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{6}));
    EXPECT_THAT(bench.record(JobId{6}).resources, ElementsAre("gpu:a"));
    bench.exit(JobId{5}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{3}));
}

TEST(Scheduling, NeverRunsADependantOfAFailureThatWasErased) {
    Bench bench(with_slots(1), {});
    bench.submit({}, 2);
    const JobId dependant = bench.submit({{"after-ok", {"1"}}}).first;
    bench.exit(bench.end_turn().at(0), 1);
    bench.store().erase(std::array{JobId{1}}, bench.now);
    bench.retry(dependant);
    EXPECT_EQ(bench.record(dependant).result, Result::dependency_failed);
    EXPECT_EQ(bench.record(bench.submit({{"after-ok", {"1-2"}}}).first).result, Result::dependency_failed);
    EXPECT_EQ(bench.record(bench.submit({{"after-ok", {"2"}}}).first).state, JobState::queued);
}

TEST(Scheduling, RetriesNoSingletonBesideAnother) {
    Bench bench(with_slots(2), {});
    bench.submit({{"singleton", {"nightly"}}});
    bench.exit(bench.end_turn().at(0), 1);
    bench.submit({{"singleton", {"nightly"}}});
    bench.retry(JobId{1});
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{2}));
    bench.exit(JobId{2}, 0);
    bench.retry(JobId{1});
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}));
}

TEST(Scheduling, KeepsTheResultOfEachAttempt) {
    Bench bench(with_slots(1), {});
    bench.submit({{"retries", {"1"}}, {"backoff", {"0"}}});
    bench.exit(bench.end_turn().at(0), 3);
    bench.exit(bench.end_turn().at(0), 0);
    const JobRecord first = store::read_job(bench.store().database(), JobId{1}, 1).value();
    EXPECT_EQ(first.result, Result::failure);
    EXPECT_EQ(first.exit_code, 3);
    EXPECT_EQ(bench.record(JobId{1}).exit_code, 0);
}

TEST(Scheduling, DoesNotLetOneUsersStreamOfSmallJobsStarveAnothersLargeOne) {
    Bench bench(with_slots(8), two_gpus);
    bench.uid = 1001;
    bench.submit(one_gpu, 100);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}, JobId{2}));
    bench.uid = 1002;
    const JobId large = bench.submit(both_gpus).first;
    bench.exit(JobId{1}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{3}));
    bench.exit(JobId{2}, 0);
    EXPECT_THAT(bench.end_turn(), IsEmpty());
    bench.exit(JobId{3}, 0);
    EXPECT_THAT(bench.end_turn(), ElementsAre(large));
}

TEST(Scheduling, GivesTheLeastLoadedItem) {
    Bench bench(with_slots(8), {{"gpu", {.items = {"a", "b"}, .shares = 2}}});
    bench.submit(one_gpu, 3);
    bench.end_turn();
    bench.exit(JobId{2}, 0);
    bench.submit(one_gpu);
    bench.end_turn();
    EXPECT_THAT(bench.record(JobId{1}).resources, ElementsAre("gpu:a"));
    EXPECT_THAT(bench.record(JobId{2}).resources, ElementsAre("gpu:b"));
    EXPECT_THAT(bench.record(JobId{3}).resources, ElementsAre("gpu:a"));
    EXPECT_THAT(bench.record(JobId{4}).resources, ElementsAre("gpu:b"));
}

TEST(Scheduling, SpreadsAFailureDownALongChainAndRevivesItAll) {
    Bench bench(with_slots(1), {});
    JobId last = bench.submit({}).first;
    while (last < JobId{2000}) last = bench.submit({{"after-ok", {std::to_string(last.value)}}}).first;
    bench.end_turn();
    bench.exit(JobId{1}, 1);
    EXPECT_EQ(bench.record(last).result, Result::dependency_failed);
    EXPECT_EQ(bench.record(JobId{2}).detail, "it needed job 1, which ended as failure");

    bench.retry(JobId{1});
    EXPECT_EQ(bench.runner().scheduler().waiting(), 2000);
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}));
    EXPECT_EQ(bench.runner().explain(last).words, "waits for job 1999");
}

TEST(Scheduling, RevivesADependantOnlyWhenNoCauseIsLeftFailed) {
    Bench bench(with_slots(2), {});
    bench.submit({}, 2);
    const JobId dependant = bench.submit({{"after-ok", {"1-2"}}}).first;
    for (const JobId cause : bench.end_turn()) bench.exit(cause, 1);
    bench.retry(JobId{1});
    EXPECT_EQ(bench.record(dependant).result, Result::dependency_failed);
    bench.retry(JobId{2});
    EXPECT_EQ(bench.record(dependant).state, JobState::queued);
}

TEST(Scheduling, DoublesTheBackoffUpToItsCapThroughRestarts) {
    Bench bench(with_slots(1), {});
    bench.submit({{"retries", {"infinity"}}, {"backoff", {"2min"}}});
    bench.end_turn();
    for (const Duration pause : {2min, 4min, 8min, 10min, 10min}) {
        bench.exit(JobId{1}, 1);
        bench.restart();
        bench.now += pause - 1us;
        EXPECT_THAT(bench.end_turn(), IsEmpty());
        EXPECT_EQ(bench.runner().explain(JobId{1}).reason, Reason::backoff);
        bench.now += 1us;
        ASSERT_THAT(bench.end_turn(), ElementsAre(JobId{1}));
    }
}

TEST(Scheduling, CountsABatchsFailuresAcrossARestartUntilItHalts) {
    Bench bench(with_slots(1), {});
    bench.submit({{"halt-after", {"2"}}}, 5);
    bench.exit(bench.end_turn().at(0), 1);
    bench.restart();
    bench.exit(bench.end_turn().at(0), 0);
    bench.exit(bench.end_turn().at(0), 1);
    EXPECT_THAT(bench.end_turn(), IsEmpty());
    EXPECT_EQ(bench.record(JobId{5}).result, Result::cancelled);
}

TEST(Scheduling, ReportsAnIdleQueueOnceWithItsCounts) {
    Bench bench({{"default", {.slots = 1, .on_idle = "report"}}}, {});
    bench.submit({}, 2);
    bench.exit(bench.end_turn().at(0), 0);
    bench.restart();
    bench.exit(bench.end_turn().at(0), 1);
    bench.end_turn();
    bench.restart();
    bench.end_turn();
    ASSERT_EQ(bench.idle_queues.size(), 1);
    EXPECT_THAT(on_idle_options("default", bench.idle_queues[0].tally).at("env"),
                ::testing::IsSupersetOf(
                    {"CGJOB_TOTAL=2", "CGJOB_FAILED=1", "CGJOB_SUCCESS=1", "CGJOB_SPAWN_FAILED=0"}));
}

TEST(Scheduling, StartsNothingAboveAQueuesPressureCeiling) {
    Bench bench({{"default", {.slots = 1, .most_pressure = {.cpu = 100, .memory = 10}}}}, {});
    bench.submit({});
    bench.step(event::PressureRead{{.cpu = 99, .memory = 11}});
    EXPECT_THAT(bench.end_turn(), IsEmpty());
    EXPECT_EQ(bench.runner().explain(JobId{1}).reason, Reason::pressure);
    bench.step(event::PressureRead{{.cpu = 99, .memory = 10}});
    EXPECT_THAT(bench.end_turn(), ElementsAre(JobId{1}));
}

}  // namespace cgjob::scheduling_test
