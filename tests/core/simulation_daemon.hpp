#pragma once

#include <vector>

#include "core/simulation_keeper.hpp"
#include "core/simulation_store.hpp"

namespace cgjob::simulation {

// Drives the real Runner as the daemon's engine does, but in steps small enough to crash between.
class FakeDaemon {
public:
    FakeDaemon(World& world, FakeStore& store, FakeKeeper& keeper, const Now& now);
    FakeDaemon(const FakeDaemon&) = delete;
    FakeDaemon& operator=(const FakeDaemon&) = delete;

    void step(Event event);
    void submit(const std::string& queue, std::uint64_t count, bool rerunnable);
    void cancel(JobId job, CancelRequest request);
    void set_slots(const std::string& queue, std::uint32_t slots);
    // Takes the keeper's next report.
    void receive();

    // The end of a turn is these, in this order.
    void decide();
    void commit() { store_.commit(); }
    void send_orders(std::size_t most = SIZE_MAX);
    void reply();

    // The same process goes on, from what the store has.
    void recover_from_failed_commit();
    // Only what the store has committed is left.
    void restart();

    [[nodiscard]] const Lifecycle& lifecycle() const { return lifecycle_; }
    [[nodiscard]] bool has_work() const { return runner_.has_work(now_.mono); }
    [[nodiscard]] bool has_offers() const { return runner_.has_offers(); }
    [[nodiscard]] bool greeted() const { return greeted_; }
    [[nodiscard]] std::size_t unsent_orders() const { return orders_.size(); }

private:
    World& world_;
    FakeStore& store_;
    FakeKeeper& keeper_;
    const Now& now_;
    Lifecycle lifecycle_;
    Runner runner_{lifecycle_};
    bool greeted_ = false;
    bool disk_low_ = false;
    // Kept apart from the lifecycle, which is among the things on trial.
    bool starts_forbidden_ = false;
    std::vector<Order> orders_;
    std::vector<JobId> unanswered_submissions_;
    std::vector<JobId> unanswered_cancels_;
};

}  // namespace cgjob::simulation
