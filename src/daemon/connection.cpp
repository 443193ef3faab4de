#include "cgjob/daemon/connection.hpp"

#include <algorithm>

#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration first_bus_pause = 2ms;
constexpr Duration longest_bus_pause = 1s;

}  // namespace

Connection::Connection(sys::EventLoop& loop, sys::Instance instance)
    : loop_(loop), instance_(instance), retry_timer_(loop, [this] { connect(); }) {
    connect();
}

void Connection::connect() {
    try {
        bus_.emplace(instance_).attach(loop_);
        ++generation_;
    } catch (const Failure& failure) {
        abandon(failure.what());
    }
}

void Connection::end_turn() {
    if (!bus_) return;
    if (!bus_->is_open()) {
        sys::log(LOG_WARNING, "the bus is gone; jobs go on, and the runner will connect again");
        retry_pause_ = 0s;
        abandon("the bus hung up");
    }
}

void Connection::abandon(std::string reason) {
    bus_.reset();
    fault_ = std::move(reason);
    retry_pause_ = std::clamp(2 * retry_pause_, first_bus_pause, longest_bus_pause);
    retry_timer_.start(retry_pause_);
}

}  // namespace cgjob::daemon
