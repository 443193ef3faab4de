#include "cgjob/keeper/manager_link.hpp"

#include "cgjob/sys/service_manager.hpp"

namespace cgjob::keeper {

sys::Bus& ManagerLink::bus() {
    if (bus_ && removed_jobs_ && bus_->is_open()) return *bus_;
    removed_jobs_.reset();
    bus_.emplace(instance_);
    bus_->attach(loop_);
    // systemd sends this to whoever asked for the job, without a Subscribe.
    removed_jobs_ = bus_->match(sys::service_manager, "JobRemoved", [this](sys::Message& signal) {
        const auto [number, path, unit, result] =
            signal.read_all<std::uint32_t, sys::ObjectPath, std::string, std::string>();
        // The copy survives a handler that ends its watch.
        if (const auto found = handlers_.find(unit); found != handlers_.end())
            JobHandler(found->second)(result);
    });
    return *bus_;
}

}  // namespace cgjob::keeper
