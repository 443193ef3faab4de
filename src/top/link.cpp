#include "cgjob/top/link.hpp"

namespace cgjob::top {
namespace {

// Nothing tells when a bus is back.
constexpr Duration reconnection_interval = 1s;

}  // namespace

Link::Link(sys::EventLoop& loop, sys::Instance instance, Listener listener)
    : loop_(loop),
      instance_(instance),
      listener_(std::move(listener)),
      reconnection_(loop, [this] { connect(); }) {
    reconnection_.start(0s);
}

void Link::connect() {
    try {
        bus_.emplace(instance_);
        bus_->attach(loop_);
        matches_.push_back(bus_->match(api::manager, "Events", [this](sys::Message& signal) {
            listener_(signal.read<std::vector<JobEvent>>());
        }));
        matches_.push_back(bus_->match(
            fmt::format("type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{}'",
                        api::manager.service),
            [this](sys::Message&) { listener_({}); }));
    } catch (const sys::SystemFailure&) {
        matches_.clear();
        bus_.reset();
        reconnection_.start(reconnection_interval);
    }
    listener_({});
}

void Link::check() {
    if (!bus_ || bus_->is_open()) return;
    matches_.clear();
    bus_.reset();
    reconnection_.start(0s);
}

}  // namespace cgjob::top
