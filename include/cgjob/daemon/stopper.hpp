#pragma once

#include <optional>
#include <vector>

#include "cgjob/daemon/connection.hpp"
#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/notifier.hpp"

namespace cgjob::daemon {

// Takes the runner through a stop, from closing admission to the moment that nothing is left to wait for.
class Stopper {
public:
    Stopper(sys::EventLoop& loop, sys::Instance instance, Engine& engine, const config::ConfigSource& config,
            Connection& connection, Notifier& notifier);

    // In the configured mode unless one is given. Hastens a stop that is under way if the mode is stricter.
    void request(std::optional<StopMode> mode);
    // TERM or INT: the first begins a stop, and another goes straight to the stop sequence.
    void signalled();

    // Once a turn has ended: whether the stop has nothing more to wait for, or can wait no longer.
    bool is_over();

private:
    void close(StopMode mode, const StopDeadline& deadline);
    void watch_for_power_off();
    void ask_manager_state();

    sys::Instance instance_;
    Engine& engine_;
    const config::ConfigSource& config_;
    Connection& connection_;
    Notifier& notifier_;
    sys::Timer wake_timer_;
    std::optional<MonoTime> keeperless_since_;
    std::uint64_t attempts_ended_ = 0;
    std::uint64_t watched_generation_ = 0;
    sys::Slot new_jobs_;
    sys::Slot subscription_;
    sys::Slot state_query_;
};

}  // namespace cgjob::daemon
