#pragma once

#include <optional>

#include "cgjob/sys/bus.hpp"

namespace cgjob::daemon {

// The daemon's place on the bus, taken again after the bus restarts.
class Connection {
public:
    Connection(sys::EventLoop& loop, sys::Instance instance);

    // Null while there is none.
    sys::Bus* bus() { return bus_ && bus_->is_open() ? &*bus_ : nullptr; }
    // Counts the connections made, so that what belongs to an earlier one can be told.
    [[nodiscard]] std::uint64_t generation() const { return generation_; }
    // Why there is none.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    void end_turn();
    // Hangs up, and connects again after a pause.
    void abandon(std::string reason);

private:
    void connect();

    sys::EventLoop& loop_;
    sys::Instance instance_;
    std::optional<sys::Bus> bus_;
    std::uint64_t generation_ = 0;
    std::string fault_;
    sys::Timer retry_timer_;
    Duration retry_pause_{};
};

}  // namespace cgjob::daemon
