#pragma once

#include <set>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/sys/bus.hpp"

namespace cgjob::daemon {

// Sends the manager's signals: at once when little happens, and gathered when much does, since each one
// wakes the bus and every waiting client.
class Announcer {
public:
    Announcer(sys::EventLoop& loop, Engine& engine);

    void output_grew(JobId job) { grown_.insert(job); }
    void end_turn(sys::Bus& bus);
    void announce_now(sys::Bus& bus);

private:
    Engine& engine_;
    std::uint64_t announced_;
    std::set<JobId> grown_;
    // Runs ahead of the clock by the pace for each signal, and may do so by one burst.
    MonoTime paid_until_;
    sys::Timer wake_timer_;
};

}  // namespace cgjob::daemon
