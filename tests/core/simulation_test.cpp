#include <gtest/gtest.h>

#include <array>
#include <random>

#include "core/simulation_daemon.hpp"
#include "support/scale.hpp"

// Random histories of the real Runner between a fake store and a fake keeper. The fakes throw as soon as
// a promise is broken.
namespace cgjob::simulation {
namespace {

constexpr int steps_in_a_history = 40;

class History {
public:
    explicit History(int seed) : random_(seed) {}

    void play() {
        if (chance(90)) calm_down();
        const bool hurried = chance(10);
        if (hurried) hurry();
        for (int step = 0; step < steps_in_a_history; ++step) {
            act();
            if (hurried && chance(30)) exit();
            if (chance(50)) end_turn_with_faults();
        }
        calm_down();
        check_orders_arrived();
        check_second_recovery();
        run_to_the_end();
    }

    [[nodiscard]] const FakeStore::Rows& rows() const { return store_.rows(); }
    [[nodiscard]] int offers_taken() const { return world_.offers_taken; }
    [[nodiscard]] std::string story() const { return fmt::format("{}", fmt::join(story_, ", ")); }

private:
    struct Action {
        const char* name;
        unsigned percent;
        void (History::*act)();
    };

    unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }
    bool chance(unsigned percent) { return below(100) < percent; }
    const char* any_queue() { return chance(70) ? "a" : "b"; }
    AttemptId any_alive() { return *std::next(world_.alive.begin(), below(world_.alive.size())); }

    void act() {
        static constexpr std::array actions = std::to_array<Action>({
            {"submit", 11, &History::submit},
            {"deliver orders", 22, &History::deliver_orders},
            {"deliver reports", 26, &History::deliver_reports},
            {"exit", 12, &History::exit},
            {"cancel", 5, &History::cancel},
            {"late report", 5, &History::report_late},
            {"time passes", 4, &History::pass_time},
            {"save results", 3, &History::save_results},
            {"set slots", 3, &History::set_slots},
            {"disk", 1, &History::fill_disk},
            {"stop", 2, &History::stop},
            {"crash", 2, &History::crash},
            {"keeper lost", 3, &History::lose_keeper},
            {"power cut", 1, &History::cut_power},
        });
        unsigned roll = below(100);
        const Action* action = actions.data();
        for (; roll >= action->percent; ++action) roll -= action->percent;
        story_.push_back(action->name);
        (this->*action->act)();
    }

    void submit() {
        const char* queue = any_queue();
        const unsigned count = 1 + below(2);
        daemon_.submit(queue, count, chance(40));
    }

    // So many jobs end in no time that the next are offered to the keeper.
    void hurry() {
        calm_down();
        daemon_.submit("a", 20, chance(40));
        for (calm_down(); !daemon_.has_offers(); calm_down()) exit();
    }

    void deliver_order() {
        const Order& order = keeper_.inbox.front();
        keeper_.obey(order);
        const bool repeatable =
            !std::holds_alternative<order::Offer>(order) && !std::holds_alternative<order::Recall>(order);
        if (!repeatable || !chance(10)) keeper_.inbox.pop_front();
    }

    void deliver_orders() {
        while (!keeper_.inbox.empty() && chance(80)) deliver_order();
    }

    void deliver_reports() {
        if (!keeper_.connected()) keeper_.connect();
        while (!keeper_.outbox.empty() && chance(80)) daemon_.receive();
    }

    void exit() {
        if (world_.alive.empty()) return;
        const AttemptId id = any_alive();
        keeper_.end(id, static_cast<int>(below(2)));
    }

    void cancel() {
        if (world_.jobs.empty()) return;
        daemon_.step(event::Recall{});
        if (daemon_.has_offers()) return;
        const JobId job{1 + below(store_.last_job().value)};
        daemon_.cancel(job, chance(70) ? CancelRequest::graceful : CancelRequest::now);
    }

    void report_late() {
        if (!daemon_.greeted() || keeper_.old_reports.empty()) return;
        daemon_.step(keeper_.old_reports[below(keeper_.old_reports.size())]);
    }

    void pass_time() {
        now_.mono += 20s;
        keeper_.pass_time(now_.mono);
        if (!world_.alive.empty() && chance(30)) keeper_.begin_stop(any_alive(), StopCause::timeout);
    }

    void save_results() { keeper_.save_results(); }

    void set_slots() {
        const char* queue = any_queue();
        daemon_.set_slots(queue, below(4));
    }

    void fill_disk() { daemon_.step(event::DiskLow{.low = chance(60)}); }

    void stop() {
        const StopPolicy policy{.mode = static_cast<StopMode>(below(3))};
        daemon_.step(event::Closing{.mode = policy.mode, .deadline = deadline_for(policy, now_.mono)});
    }

    // The keeper may still read some of what the dead daemon sent.
    void crash() {
        deliver_orders();
        daemon_.restart();
    }

    void lose_keeper() {
        const bool heard_out = chance(50);
        while (heard_out && !keeper_.outbox.empty()) daemon_.receive();
        keeper_.die();
        daemon_.step(event::KeeperGone{heard_out});
    }

    void cut_power() {
        keeper_.lose_power();
        daemon_.restart();
    }

    bool strikes(const char* fault) {
        if (!chance(3)) return false;
        story_.push_back(fault);
        return true;
    }

    void end_turn_with_faults() {
        story_.push_back("turn");
        daemon_.decide();
        if (strikes("crash before the commit")) return crash();
        if (strikes("failed commit")) {
            deliver_orders();
            return daemon_.recover_from_failed_commit();
        }
        daemon_.commit();
        if (strikes("crash after the commit or an order")) {
            daemon_.send_orders(below(daemon_.unsent_orders() + 1));
            return crash();
        }
        daemon_.send_orders();
        daemon_.reply();
        if (daemon_.lifecycle().closing() != nullptr && !daemon_.has_work()) {
            require(world_.alive.empty(), "the runner stopped while a job was alive");
            story_.push_back("stopped and started");
            daemon_.restart();
        }
    }

    // Until every message has arrived, with no fault and no job ending.
    void calm_down() {
        story_.push_back("calm");
        if (!keeper_.connected()) keeper_.connect();
        do {
            while (!keeper_.outbox.empty()) daemon_.receive();
            daemon_.decide();
            daemon_.commit();
            daemon_.send_orders();
            daemon_.reply();
            while (!keeper_.inbox.empty()) deliver_order();
        } while (!keeper_.outbox.empty());
    }

    void check_orders_arrived() const {
        require(keeper_.closing() == (daemon_.lifecycle().closing() != nullptr), "the keeper missed a stop");
        require(!keeper_.holds_results(), "the keeper is left with a result");
        for (const AttemptId id : world_.alive) {
            require(!world_.jobs.at(id.job).cancel_acknowledged || keeper_.is_stopping(id),
                    "a cancelled job runs on", id);
        }
    }

    void check_second_recovery() {
        daemon_.restart();
        calm_down();
        const auto rows = store_.rows();
        const auto alive = world_.alive;
        daemon_.restart();
        calm_down();
        require(store_.rows() == rows && world_.alive == alive, "a second recovery changed something");
    }

    void run_to_the_end() {
        daemon_.step(event::DiskLow{.low = false});
        for (const char* queue : {"a", "b"}) daemon_.set_slots(queue, 3);
        for (calm_down(); !world_.alive.empty(); calm_down()) {
            while (!world_.alive.empty()) exit();
        }
        for (const JobId job : world_.accepted) require(rows().contains(job), "a job was lost", {job});
        for (const auto& [job, row] : rows()) require(row.result.has_value(), "a job never ended", {job});
    }

    std::mt19937 random_;
    std::vector<const char*> story_;
    Now now_;
    World world_;
    FakeStore store_{world_, {{"a", {.slots = 2}}, {"b", {.slots = 1}}}};
    FakeKeeper keeper_{world_};
    FakeDaemon daemon_{world_, store_, keeper_, now_};
};

TEST(Simulation, KeepsThePromisesThroughRandomHistoriesOfCrashesAndLateMessages) {
    std::set<Result> results;
    std::uint32_t most_attempts = 0;
    int offers_taken = 0;
    const int histories = test::scaled(10'000);
    for (int seed = 1; seed <= histories; ++seed) {
        History history(seed);
        try {
            history.play();
        } catch (const std::exception& broken) {
            FAIL() << "history " << seed << ": " << broken.what() << "\nafter: " << history.story();
        }
        offers_taken += history.offers_taken();
        for (const auto& [job, row] : history.rows()) {
            results.insert(row.result.value_or(Result::success));
            most_attempts = std::max(most_attempts, row.ticket.attempts);
        }
    }
    // Histories in which nothing happens would keep every promise.
    EXPECT_EQ(results, (std::set{Result::success, Result::failure, Result::timeout, Result::cancelled,
                                 Result::interrupted}));
    EXPECT_EQ(most_attempts, 1 + most_reruns);
    EXPECT_GT(offers_taken, histories / 10);
}

}  // namespace
}  // namespace cgjob::simulation
