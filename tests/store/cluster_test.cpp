// Cluster jobs as the runner's rules and the store see them.
#include "cgjob/store/salvage.hpp"
#include "store/store_test_base.hpp"
#include "store/workload.hpp"

namespace cgjob::store::cluster_test {

const OptionTexts for_cluster = {{"queue", {"hpc"}}, {on_cluster_option, {"true"}}};

// Ends the queue's jobs one by one, in quick succession.
int offers_taken_in(workload::Bench& bench, const std::string& queue) {
    bench.hurried = true;
    for (int ended = 0; ended < 30; ++ended) {
        bench.end_turn();
        const auto& active = bench.runner().active();
        const auto is_here = [&](const auto& attempt) { return attempt.second.ticket.queue == queue; };
        bench.exit(std::find_if(active.begin(), active.end(), is_here)->first, 0);
    }
    return bench.offers_taken;
}

TEST(ClusterJobs, AreNeverOfferedToTheKeeperAndDoNotStopItsOffers) {
    workload::Bench bench({{"default", {.slots = 1}}, {"hpc", {.slots = 1}}}, {});
    bench.submit(for_cluster, 100);
    EXPECT_EQ(offers_taken_in(bench, "hpc"), 0);
    bench.submit({}, 100);
    EXPECT_GT(offers_taken_in(bench, "default"), 0);
    bench.end_turn();
    EXPECT_GT(bench.time_to_rest(), 0s);
}

class ClusterStore : public test::StoreTest {
protected:
    ClusterStore() {
        submit_many(3, for_cluster);
        for (std::uint64_t id = 1; id <= 3; ++id) store().apply(change::Assigned{{JobId{id}, 1}}, now);
        store().cluster().add_array(array);
    }

    JobArray array{.token = "t",
                   .uid = uid,
                   .shape = {"/spool", "/shim", {"--qos=a b", "--time=1"}, 30s},
                   .attempts = {{0, {JobId{1}, 1}}, {1, {JobId{2}, 1}}}};
};

TEST_F(ClusterStore, GivesAnArrayBackWithTheAttemptsThatHaveNotEnded) {
    store().cluster().number_array("t", *(array.slurm_id = 70));
    run(1);
    commit_and_close();
    array.attempts.erase(0);
    EXPECT_EQ(store().cluster().arrays(), std::vector{array});
    store().cluster().drop_array("t");
    EXPECT_EQ(job(1).slurm_id, "70_0");
}

TEST_F(ClusterStore, IsSalvagedWithoutSubmittingAgainWhatSlurmMayHave) {
    commit_and_close();
    salvage(path, {}, now);
    EXPECT_EQ(selected({{"result", {"interrupted"}}}), Ids{3});
    EXPECT_EQ(store().cluster().arrays(), std::vector{array});
}

}  // namespace cgjob::store::cluster_test
