#include "cgjob/daemon/keeper_starter.hpp"

#include "cgjob/daemon/spawn.hpp"
#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/service_manager.hpp"

namespace cgjob::daemon {

void KeeperStarter::start(bool during_stop) {
    try {
        if (instance_ == sys::Instance::standalone) return start_process();
        start_unit(during_stop);
    } catch (const Failure& failure) {
        sys::log(LOG_ERR, "cannot start the keeper: {}", failure.what());
    }
}

void KeeperStarter::start_unit(bool during_stop) {
    sys::Bus* bus = connection_.bus();
    if (bus == nullptr) return;
    // An ordinary start would wait for this daemon's stop, which waits for the keeper.
    const char* mode = during_stop ? "ignore-dependencies" : "fail";
    request_ =
        bus->call_async(sys::unit_job(*bus, "StartUnit", sys::keeper_unit, mode), [](sys::Message& reply) {
            if (const sd_bus_error* error = sd_bus_message_get_error(reply.get())) {
                sys::log(LOG_ERR, "cannot start the keeper: {}", sys::BusError(*error).what());
            }
        });
}

void KeeperStarter::start_process() const {
    if (sys::lock_holder(state_directory_, sys::keeper_lock_name)) return;
    const std::string own = sys::Cgroup::own_path();
    spawn({.argv = {sys::keeper_program(), "--standalone", own.substr(0, own.rfind('/'))},
           .outlives_parent = true});
}

}  // namespace cgjob::daemon
