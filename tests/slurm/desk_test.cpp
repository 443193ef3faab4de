#include "cgjob/slurm/desk.hpp"

#include <gtest/gtest.h>

#include "cgjob/core/overloaded.hpp"
#include "slurm/fake_cluster.hpp"
#include "support/scale.hpp"

namespace cgjob::slurm::desk_test {

constexpr Duration poll_interval = 30s;

// A daemon around a desk, whose store outlasts its crashes.
class History {
public:
    explicit History(unsigned seed) : random_(seed) { crash(); }

    void submit() {
        const AttemptId id{JobId{++last_job_}, 1};
        stored_.active.insert(id);
        add(id);
    }

    void cancel_one() {
        const AttemptId id{JobId{1 + random_() % (last_job_ + 1)}, 1};
        if (!stored_.active.contains(id)) return;
        stored_.cancelled.insert(id);
        desk_->cancel({id, StopCause::cancel}, 1h, now_, steps_);
    }

    // Requests that were sent may still take effect, but are not answered.
    void crash() {
        for (const auto& [lane, request] : std::exchange(sent_, {})) {
            if (chance(2)) cluster.serve(request);
        }
        steps_ = {};
        desk_.emplace(0, "/home",
                      Desk::Sources{[this] { return fmt::format("t{}.", ++last_token_); },
                                    [](AttemptId id) { return Launch{.id = id}; }});
        std::set<AttemptId> unplaced = stored_.active;
        for (auto [token, array] : stored_.arrays) {
            std::erase_if(array.attempts,
                          [&](const auto& task) { return !stored_.active.contains(task.second); });
            for (const auto& [index, id] : array.attempts) unplaced.erase(id);
            desk_->recover(array);
        }
        for (const AttemptId id : unplaced) add(id);
        for (const AttemptId id : stored_.cancelled) desk_->cancel({id, StopCause::cancel}, 1h, now_, steps_);
    }

    // With `crashes`, it may end before its commit.
    void turn(bool crashes) {
        cluster.tick();
        for (const auto& [lane, request] : std::exchange(sent_, {})) {
            if (chance(3)) {
                sent_.emplace_back(lane, request);
            } else {
                desk_->answered(lane, cluster.serve(request), now_, steps_);
            }
        }
        desk_->advance(!crashes || !chance(5), now_, steps_);
        if (crashes && chance(12)) return crash();
        for (const Record& record : steps_.records) commit(record);
        for (auto& request : steps_.requests) sent_.push_back(std::move(request));
        steps_ = {};
        // It sleeps for as long as it may.
        if (sent_.empty()) now_.mono = desk_->next_due(now_.mono).value_or(now_.mono);
    }

    bool chance(unsigned one_in) { return random_() % one_in == 0; }
    [[nodiscard]] bool at_rest() const { return desk_->idle() && !desk_->next_due(now_.mono); }
    [[nodiscard]] Duration elapsed() const { return now_.mono - MonoTime(1s); }

    void check() {
        EXPECT_TRUE(stored_.active.empty());
        EXPECT_TRUE(stored_.arrays.empty());
        EXPECT_TRUE(cluster.is_tidy());
        for (const auto& [id, ending] : stored_.endings) {
            EXPECT_LE(cluster.runs[id], 1) << to_string(id);
            // A cancel gives up on output that there is no room for.
            if (!ending.output_failure.empty() && stored_.cancelled.contains(id)) continue;
            const Result result = judge(ending).result;
            EXPECT_TRUE(result == Result::success ||
                        (result == Result::cancelled && stored_.cancelled.contains(id)))
                << to_string(id) << " " << name_of(result) << " " << ending.cluster_note;
            EXPECT_EQ(cluster.runs[id], ending.exit_code ? 1 : 0) << to_string(id);
            EXPECT_EQ(output_[id], ending.exit_code ? test::fake_output : "") << to_string(id);
        }
    }

private:
    void add(AttemptId id) {
        desk_->add(id, {id.job.value % 5 == 0 ? "/b" : "/a", "shim", {}, poll_interval});
    }

    void commit(const Record& record) {
        std::visit(Overloaded{[&](const record::Formed& it) {
                                  for (auto& [token, array] : stored_.arrays) {
                                      for (const auto& task : it.array.attempts)
                                          std::erase_if(array.attempts, [&](const auto& old) {
                                              return old.second == task.second;
                                          });
                                  }
                                  stored_.arrays[it.array.token] = it.array;
                              },
                              [&](const record::Numbered& it) {
                                  stored_.arrays.at(it.token).slurm_id = it.slurm_id;
                              },
                              [&](const record::Dropped& it) { stored_.arrays.erase(it.token); },
                              [&](const record::Output& it) {
                                  output_[it.id].replace(it.offset, it.bytes.size(), it.bytes);
                              },
                              [&](const report::Ended& it) {
                                  EXPECT_EQ(stored_.active.erase(it.id), 1);
                                  stored_.endings[it.id] = it.ending;
                              },
                              [](const auto&) {}},
                   record);
    }

    struct Stored {
        std::set<AttemptId> active;
        std::set<AttemptId> cancelled;
        std::map<std::string, JobArray> arrays;
        std::map<AttemptId, Ending> endings;
    };

    std::mt19937 random_;
    Now now_{MonoTime(1s), WallTime(1s)};
    std::uint64_t last_job_ = 0;
    int last_token_ = 0;
    Stored stored_;
    std::map<AttemptId, std::string> output_;
    std::optional<Desk> desk_;
    Steps steps_;
    std::vector<std::pair<Lane, Request>> sent_;

public:
    test::FakeCluster cluster{random_};
};

TEST(ClusterSimulation, RunsNoAttemptTwiceLosesNoneAndLeavesNothingBehind) {
    for (int seed = 0; seed < cgjob::test::scaled(200) && !HasFailure(); ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        History history(seed);
        for (int turn = 0; turn < 60; ++turn) {
            for (int count = history.chance(10) ? 7 : 0; count > 0; --count) history.submit();
            if (history.chance(8)) history.submit();
            if (history.chance(4)) history.cancel_one();
            if (history.chance(15)) history.cluster.reachable = !history.cluster.reachable;
            history.turn(true);
        }
        history.cluster.reachable = true;
        for (int turn = 0; turn == 0 || (turn < 5000 && !history.at_rest()); ++turn) history.turn(false);
        EXPECT_TRUE(history.at_rest());
        history.check();
    }
}

TEST(ClusterSimulation, ListsAtMostOnceAnIntervalWhetherOrNotTheControllerAnswers) {
    History history(1);
    for (int turn = 0; turn < 3000; ++turn) {
        if (turn % 40 == 0) history.submit();
        history.cluster.reachable = turn / 500 % 2 == 0;
        history.turn(false);
    }
    EXPECT_GT(history.cluster.listings, 10);
    EXPECT_LE(history.cluster.listings, history.elapsed() / poll_interval + 1);
}

TEST(ClusterSimulation, WaitsAtAGroupsLimitOfJobsAndSendsWholeArraysAgainAfterIt) {
    History history(1);
    history.cluster.submit_limit = 1;
    for (int job = 0; job < 300; ++job) history.submit();
    while (history.cluster.runs.size() < 10 && !history.at_rest()) history.turn(false);
    EXPECT_EQ(history.cluster.last_array_size, 1);

    history.cluster.submit_limit = SIZE_MAX;
    std::size_t largest = 0;
    for (int turn = 0; turn < 50'000 && !history.at_rest(); ++turn) {
        history.turn(false);
        largest = std::max(largest, history.cluster.last_array_size);
    }
    EXPECT_GT(largest, 2);
    history.check();
}

}  // namespace cgjob::slurm::desk_test
