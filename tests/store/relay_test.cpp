#include <gtest/gtest.h>

#include <random>

#include "store/workload.hpp"
#include "support/scale.hpp"

// A keeper that goes by offers must start just what the scheduler would have.
namespace cgjob::relay_test {

class History {
public:
    History(int seed, bool hurried)
        : random_(seed),
          bench_({{"default", {.slots = 3}}, {"other", {.slots = 2}}}, {{"disk", {.count = 1}}}) {
        bench_.hurried = hurried;
        bench_.step(event::UsersSet{.most_running = seed % 4 == 0 ? 4 : 50});
        for (int step = 0; step < 150; ++step) {
            act();
            if (seed % 2 == 0) bench_.pass(1ms);
            const auto started = bench_.end_turn();
            starts.emplace_back(started.begin(), started.end());
        }
        taken = bench_.offers_taken;
    }

    std::vector<std::set<JobId>> starts;
    int taken = 0;

private:
    std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
    bool one_in(std::uint64_t odds) { return below(odds) == 0; }

    void act() {
        const auto& active = bench_.runner().active();
        const auto choice = below(40);
        if (active.empty() || choice < 3) return submit();
        const JobId soon = active.rbegin()->first + below(4);
        if (choice == 3) {
            bench_.step(event::Recall{});
            if (!active.contains(soon)) bench_.step(event::Cancel{{soon, soon}, CancelRequest::graceful});
        } else if (choice == 4) {
            bench_.step(event::Recall{});
            bench_.step(event::Hold{soon, true});
        } else if (choice == 5) {
            bench_.now += 2s;
        } else if (choice == 6) {
            bench_.step(event::QueuesSet{
                {{"default", {.slots = 1 + static_cast<std::uint32_t>(below(3))}}, {"other", {.slots = 2}}}});
        } else {
            bench_.exit(std::next(active.begin(), static_cast<long>(below(active.size())))->first,
                        one_in(6) ? 1 : 0);
        }
    }

    void submit() {
        OptionTexts options;
        const JobId last = bench_.store().next_job() - 1;
        if (one_in(4)) options["queue"] = {"other"};
        if (one_in(6)) options["priority"] = {"1"};
        if (one_in(8)) options["resource"] = {"disk=1"};
        if (one_in(4)) options.insert({{"retries", {"1"}}, {"backoff", {one_in(2) ? "0" : "1s"}}});
        if (one_in(8)) options["halt-after"] = {"2"};
        if (one_in(4)) options["batch-slots"] = {one_in(2) ? "1" : "2"};
        if (last.value > 0 && one_in(5)) options["after-ok"] = {std::to_string(1 + below(last.value))};
        bench_.uid = one_in(6) ? 1001 : 1000;
        bench_.submit(options, 1 + below(30), one_in(8) ? std::optional<Duration>(1s) : std::nullopt);
    }

    std::mt19937_64 random_;
    workload::Bench bench_;
};

TEST(Relay, StartsTheSameJobsAtTheSameMomentsAsTheScheduler) {
    int taken = 0;
    const int histories = test::scaled(150);
    for (int seed = 1; seed <= histories; ++seed) {
        const auto decided = History(seed, false).starts;
        const History relayed(seed, true);
        ASSERT_EQ(relayed.starts, decided) << "history " << seed;
        taken += relayed.taken;
    }
    EXPECT_GT(taken, 10 * histories);
}

TEST(Relay, OffersJobsWithRetriesAndGivesWayToARetryWhenItsBackoffIsOver) {
    workload::Bench bench({{"default", {.slots = 1}}}, {});
    bench.hurried = true;
    bench.submit({{"retries", {"1"}}}, 1000);
    bench.end_turn();
    const auto end_job = [&](int code) {
        const JobId job = bench.runner().active().begin()->first;
        bench.pass(10ms);
        bench.now += 10ms;
        bench.end_turn();
        bench.exit(job, code);
        bench.end_turn();
        return job;
    };
    for (int ended = 0; ended < 20; ++ended) end_job(0);
    const JobId failed = end_job(1);
    for (int ended = 0; ended < 99; ++ended) end_job(0);
    ASSERT_TRUE(bench.runner().has_offers());
    ASSERT_FALSE(bench.runner().active().contains(failed));

    end_job(0);

    EXPECT_TRUE(bench.runner().active().contains(failed));
}

// One slot and a hundred jobs, of which the first has just been taken from among the offers.
class Relaying : public ::testing::Test {
protected:
    Relaying() {
        bench.hurried = true;
        bench.submit({}, 100);
        bench.end_turn();
        while (bench.offers_taken == 0) end_jobs(1, 1ms);
    }

    void end_jobs(int count, Duration gap) {
        for (int ended = 0; ended < count; ++ended) {
            bench.pass(gap);
            bench.exit(bench.runner().active().begin()->first, 0);
            bench.end_turn();
        }
    }

    std::optional<int> offered() {
        return bench.store().database().value<int>("SELECT sum(last - first + 1) FROM offers");
    }

    workload::Bench bench{{{"default", {.slots = 1}}, {"other", {.slots = 1}}}, {}};
};

TEST_F(Relaying, OffersAsManyJobsAsEndInTwentyMilliseconds) {
    end_jobs(10, 1ms);
    EXPECT_EQ(offered(), 20);
    EXPECT_EQ(bench.time_to_rest(), 10ms);

    end_jobs(30, 4ms);
    EXPECT_EQ(offered(), 5);
}

TEST_F(Relaying, RestsLessAsTheQueueRunsOut) {
    while (bench.runner().scheduler().waiting() > 3) end_jobs(1, 1ms);
    EXPECT_EQ(bench.time_to_rest(), 1500us);
}

TEST_F(Relaying, RestsBesideAnotherQueuesJobOnlyOnceThatHasRunLong) {
    bench.submit({{"queue", {"other"}}});
    end_jobs(45, 10ms);
    ASSERT_TRUE(bench.runner().has_offers());
    EXPECT_EQ(bench.time_to_rest(), 0s);

    end_jobs(10, 10ms);
    EXPECT_EQ(bench.time_to_rest(), 10ms);
}

TEST_F(Relaying, FreezesAJobThatWasTakenJustBeforeItsQueueWasFrozen) {
    const JobId running = bench.runner().active().begin()->first;

    bench.step(event::QueuesSet{{{"default", {.slots = 1, .paused = true, .freeze = true}}}});
    bench.exit(running, 0);

    EXPECT_EQ(bench.record(running + 1).state, JobState::paused);
}

TEST_F(Relaying, OffersNothingOnceJobsHaveStoppedEndingQuickly) {
    ASSERT_TRUE(bench.runner().has_offers());

    bench.hurried = false;
    bench.end_turn();

    EXPECT_FALSE(bench.runner().has_offers());
    EXPECT_EQ(offered(), std::nullopt);
}

}  // namespace cgjob::relay_test
