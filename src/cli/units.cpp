#include <glib.h>
#include <poll.h>
#include <unistd.h>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/runner_control.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/service_manager.hpp"

namespace cgjob::cli {
namespace {

template <class T>
T unit_property(sys::Bus& bus, const char* name) {
    return sys::read_property<T>(bus.call(sys::property_query(bus, daemon_unit_object, name)));
}

// The job's path, or none if systemd does not know the unit.
std::optional<std::string> queue_unit_job(sys::Bus& bus, const char* method, const std::string& unit) {
    try {
        return bus.call(sys::unit_job(bus, method, unit, "replace")).read<sys::ObjectPath>().value;
    } catch (const sys::BusError& error) {
        if (error.name() != "org.freedesktop.systemd1.NoSuchUnit") throw;
        return std::nullopt;
    }
}

// Once only, so that a later `systemctl --user disable` stands.
void enable_first_time(sys::Bus& bus) {
    const std::string folder = fmt::format("{}/cgjob", g_get_user_state_dir());
    const std::string marker = "enabled";
    if (access(fmt::format("{}/{}", folder, marker).c_str(), F_OK) == 0) return;
    try {
        bus.call(bus.new_call(sys::service_manager, "EnableUnitFiles")
                     .write(std::vector<std::string>{sys::daemon_unit}, false, false));
        sys::replace_file(sys::open_private_directory(folder).get(), marker, "");
    } catch (const Failure& failure) {
        warn(fmt::format("{}; to start the runner at each login, run: systemctl --user enable cgjob",
                         failure.what()));
    }
}

}  // namespace

bool user_lingers() {
    return access(fmt::format("/var/lib/systemd/linger/{}", g_get_user_name()).c_str(), F_OK) == 0;
}

Presence unit_presence(sys::Bus& bus) {
    // The job is read first: in the other order, a whole start could pass unseen between the two.
    const auto job = unit_property<std::tuple<std::uint32_t, sys::ObjectPath>>(bus, "Job");
    if (std::get<0>(job) != 0) return Presence::on_its_way;
    const auto state = unit_property<std::string>(bus, "ActiveState");
    if (state == "inactive") return Presence::stopped;
    // Even "deactivating" may be a crash, with a restart to follow.
    return state == "failed" ? Presence::failed : Presence::on_its_way;
}

void start_user_unit(sys::Bus& bus) {
    if (unit_presence(bus) == Presence::failed) {
        // Or the start limit would still refuse a runner whose fault has been mended.
        bus.call(bus.new_call(daemon_unit_object, "ResetFailed"));
    }
    if (!queue_unit_job(bus, "StartUnit", sys::daemon_unit)) {
        // It may have been installed after the manager started.
        bus.call(bus.new_call(sys::service_manager, "Reload"));
        if (!queue_unit_job(bus, "StartUnit", sys::daemon_unit)) {
            fail(Errc::failed, "systemd has no user unit {}; install cgjob's units with cmake --install",
                 sys::daemon_unit);
        }
    }
    enable_first_time(bus);
    if (!user_lingers())
        warn("logging out will stop your jobs; to keep them running, run: loginctl enable-linger");
}

void stop_unit(sys::Bus& bus, const std::string& unit) {
    std::optional<std::string> job;
    std::optional<std::string> outcome;
    const sys::Slot match = bus.match(sys::service_manager, "JobRemoved", [&](sys::Message& signal) {
        auto [number, path, name, result] =
            signal.read_all<std::uint32_t, sys::ObjectPath, std::string, std::string>();
        if (path.value == job) outcome = std::move(result);
    });
    job = queue_unit_job(bus, "StopUnit", unit);
    if (!job) return;
    while (!outcome) {
        if (bus.process()) continue;
        if (!bus.is_open()) fail(Errc::failed, "the bus went away while {} was stopping", unit);
        await_fd(sd_bus_get_fd(bus.get()), POLLIN, std::nullopt);
    }
    if (outcome != "done") fail(Errc::failed, "the stop of {} ended as \"{}\"; try again", unit, *outcome);
}

}  // namespace cgjob::cli
