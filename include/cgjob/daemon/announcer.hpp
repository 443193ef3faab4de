#pragma once

#include <set>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/watches.hpp"

namespace cgjob::daemon {

// Sends the manager's signals: at once when little happens, and gathered when much does, since each one
// wakes the bus and every waiting client.
class Announcer {
public:
    Announcer(sys::EventLoop& loop, Engine& engine, Watches& watches);

    void output_grew(JobId job);
    void end_turn(sys::Bus& bus);
    void announce_now(sys::Bus& bus);

private:
    Engine& engine_;
    Watches& watches_;
    std::uint64_t announced_;
    std::set<JobId> grown_;
    // Runs ahead of the clock by the pace for each signal, and may do so by one burst.
    MonoTime paid_until_;
    sys::Timer wake_timer_;
};

}  // namespace cgjob::daemon
