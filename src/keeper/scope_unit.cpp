#include "cgjob/keeper/scope_unit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>

#include "cgjob/sys/service_manager.hpp"

namespace cgjob::keeper {
namespace {

constexpr std::string_view scope_prefix = "cgjob-";
constexpr std::string_view scope_suffix = ".scope";

// As the kernel turns cpu.weight.nice into cpu.weight.
std::uint64_t weight_of_nice(int nice) {
    return std::max(1LL, std::llround(100 * std::pow(1.25, -nice)));
}

template <class T>
void write_unit_property(sys::Message& call, const std::string& name, const T& value) {
    call.write_container('r', "sv", [&] { call.write(name).write_variant(value); });
}

}  // namespace

std::string scope_name(AttemptId id) {
    return fmt::format("{}{}-{}{}", scope_prefix, id.job, id.number, scope_suffix);
}

std::optional<AttemptId> parse_scope_name(std::string_view name) {
    if (!name.starts_with(scope_prefix) || !name.ends_with(scope_suffix)) return std::nullopt;
    name.remove_prefix(scope_prefix.size());
    std::string id(name.substr(0, name.size() - scope_suffix.size()));
    std::replace(id.begin(), id.end(), '-', '.');
    return parse_attempt_id(id);
}

sys::Message start_scope_call(const sys::Bus& bus, AttemptId id, pid_t placeholder, std::optional<int> nice) {
    // All that it depends on is running. In any other mode, a drain at power-off could start no scope.
    sys::Message call = sys::unit_job(bus, "StartTransientUnit", scope_name(id), "ignore-dependencies");
    call.write_container('a', "(sv)", [&] {
        // Every user can read this.
        write_unit_property(
            call, "Description",
            fmt::format("cgjob job {}, attempt {} (see: cgjob show {})", id.job, id.number, id.job));
        write_unit_property(call, "PIDs", std::vector{static_cast<std::uint32_t>(placeholder)});
        write_unit_property(call, "Slice", std::string(sys::slice_unit));
        write_unit_property(call, "Delegate", true);
        write_unit_property(call, "CollectMode", std::string("inactive-or-failed"));
        // Not After= too, or a new keeper could not start while there is a scope left for it to empty.
        write_unit_property(call, "BindsTo", std::vector<std::string>{sys::keeper_unit});
        // A stop only nudges the placeholder, and the keeper runs the stop sequence, however long that takes.
        // Controller= would do the same, but is lost for good when the bus restarts.
        write_unit_property(call, "KillSignal", std::int32_t{SIGCONT});
        write_unit_property(call, "TimeoutStopUSec", UINT64_MAX);
        // The keeper bounds the tasks of all jobs together.
        write_unit_property(call, "TasksMax", UINT64_MAX);
        if (nice) write_unit_property(call, "CPUWeight", weight_of_nice(*nice));
    });
    call.write_container('a', "(sa(sv))", [] {});
    return call;
}

sys::Message weigh_scope_call(const sys::Bus& bus, const std::string& unit, int nice) {
    sys::Message call = bus.new_call(sys::service_manager, "SetUnitProperties");
    call.write(unit, true).write_container('a', "(sv)", [&] {
        write_unit_property(call, "CPUWeight", weight_of_nice(nice));
    });
    return call;
}

bool may_pass(const sys::BusError& error) {
    constexpr auto passing = std::to_array<std::string_view>(
        {SD_BUS_ERROR_NO_REPLY, SD_BUS_ERROR_TIMEOUT, "org.freedesktop.DBus.Error.TimedOut",
         SD_BUS_ERROR_DISCONNECTED, SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NAME_HAS_NO_OWNER,
         SD_BUS_ERROR_LIMITS_EXCEEDED, "org.freedesktop.systemd1.UnitExists"});
    return std::find(passing.begin(), passing.end(), error.name()) != passing.end() ||
           error.name().starts_with("org.freedesktop.DBus.Error.Spawn.");
}

bool is_stopped_alone(sys::Message& jobs, const std::string& unit) {
    using Job =
        std::tuple<std::uint32_t, std::string, std::string, std::string, sys::ObjectPath, sys::ObjectPath>;
    const auto all = jobs.read<std::vector<Job>>();
    const auto is_stopping = [&](std::string_view name) {
        return std::any_of(all.begin(), all.end(), [&](const Job& job) {
            return std::get<1>(job) == name && std::get<2>(job) == "stop";
        });
    };
    return is_stopping(unit) && !is_stopping(sys::keeper_unit);
}

}  // namespace cgjob::keeper
