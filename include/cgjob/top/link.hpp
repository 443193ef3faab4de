#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"

namespace cgjob::top {

// The connection to a runner. Unlike a cli::Client it never waits, so that keys work while the daemon is
// busy or away.
class Link {
public:
    // With no events, the daemon or the connection has changed, and calls under way may get no reply.
    using Listener = std::function<void(const std::vector<JobEvent>&)>;

    Link(sys::EventLoop& loop, sys::Instance instance, Listener listener);

    // After each turn of the loop: notices a bus that has gone.
    void check();

    // The handler gets error replies too. Without a bus, the slot is empty and nothing is sent.
    template <class... Arguments>
    [[nodiscard]] sys::Slot call(const sys::Bus::Handler& handler, const char* method,
                                 const Arguments&... arguments) {
        if (!bus_ || !bus_->is_open()) return nullptr;
        return bus_->call_async(bus_->new_call(api::manager, method).write(arguments...), handler);
    }

private:
    void connect();

    sys::EventLoop& loop_;
    sys::Instance instance_;
    Listener listener_;
    std::optional<sys::Bus> bus_;
    std::vector<sys::Slot> matches_;
    sys::Timer reconnection_;
};

}  // namespace cgjob::top
