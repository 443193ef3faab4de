#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "cgjob/sys/bus.hpp"

namespace cgjob::keeper {

// The way to systemd, opened when it is first needed and again after the bus was lost. It never blocks.
class ManagerLink {
public:
    // Gets the job's result, such as "done". One may be missed, as while the bus restarts.
    using JobHandler = std::function<void(const std::string& result)>;

    ManagerLink(sys::EventLoop& loop, sys::Instance instance) : loop_(loop), instance_(instance) {}

    // Throws if nothing listens.
    sys::Bus& bus();

    void watch_jobs(const std::string& unit, JobHandler handler) { handlers_[unit] = std::move(handler); }
    void unwatch_jobs(const std::string& unit) { handlers_.erase(unit); }

private:
    sys::EventLoop& loop_;
    sys::Instance instance_;
    std::optional<sys::Bus> bus_;
    sys::Slot removed_jobs_;
    std::map<std::string, JobHandler> handlers_;
};

}  // namespace cgjob::keeper
