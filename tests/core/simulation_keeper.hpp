#pragma once

#include <deque>
#include <map>
#include <vector>

#include "cgjob/core/runner.hpp"
#include "core/simulation_world.hpp"

namespace cgjob::simulation {

// Every incarnation of the keeper in turn, with the results that they save and the link to the daemon.
class FakeKeeper {
public:
    explicit FakeKeeper(World& world) : world_(&world) {}

    // Under way between the two, in order.
    std::deque<Order> inbox;
    std::deque<Event> outbox;
    // All that was ever said of attempts, to be said again late.
    std::vector<Event> old_reports;

    // Greets a daemon and tells it everything again.
    void connect();
    void disconnect();
    [[nodiscard]] bool connected() const { return connected_; }

    void obey(const Order& order);
    // An attempt's last process is gone, the main one having exited so.
    void end(AttemptId id, int exit_code);
    void begin_stop(AttemptId id, StopCause cause);
    void pass_time(MonoTime now);
    void save_results();

    // The next incarnation adopts what is alive, and reads the results that were saved.
    void die();
    void lose_power();

    [[nodiscard]] bool is_stopping(AttemptId id) const { return attempts_.at(id).cause != StopCause::none; }
    [[nodiscard]] bool closing() const { return closing_.has_value(); }
    [[nodiscard]] bool holds_results() const { return !results_.empty(); }

private:
    struct Attempt {
        StopCause cause = StopCause::none;
        bool adopted = false;
    };

    void start(AttemptId id);
    void take_offers();
    void tell(Event report);
    void repeat(Event report);

    World* world_;
    KeeperId id_{1};
    bool connected_ = false;
    std::optional<StopDeadline> closing_;
    std::map<std::string, std::deque<order::Offer>> offers_;  // by queue
    std::map<AttemptId, Attempt> attempts_;
    std::map<AttemptId, report::Ended> results_;
    std::map<AttemptId, report::Ended> saved_;
};

}  // namespace cgjob::simulation
