#pragma once

#include <optional>
#include <string>
#include <string_view>

// The three kinds of runner, and where each keeps its files.
namespace cgjob::sys {

enum class Instance { system, user, standalone };

std::string_view instance_name(Instance instance);
// "system", "user" or "standalone".
std::optional<Instance> parse_instance(std::string_view name);
// $CGJOB_INSTANCE; else standalone without systemd, system for root and user for the rest.
Instance default_instance();

std::string config_file(Instance instance);
std::string state_directory(Instance instance);
// Holds the keeper's socket.
std::string keeper_directory(Instance instance);
// Also under cron, where no variable names it.
std::string user_runtime_directory();

// The programs find each other relative to their own file, so an installed tree can be moved.
std::string daemon_program();
std::string keeper_program();
std::string shim_program();
// For the keeper.
std::string agent_program();

inline constexpr const char* bus_socket_name = "bus";
inline constexpr const char* keeper_socket_name = "keeper.socket";

// In the state directory.
inline constexpr const char* daemon_lock_name = "daemon.lock";
inline constexpr const char* keeper_lock_name = "keeper.lock";
inline constexpr const char* supervisor_lock_name = "supervisor.lock";
inline constexpr const char* output_directory_name = "output";
inline constexpr const char* standalone_log_name = "runner.log";
// There from a standalone runner's start to its clean stop: with no runner, it tells of a crash.
inline constexpr const char* standalone_wanted_name = "wanted";

inline constexpr const char* daemon_unit = "cgjob.service";
inline constexpr const char* keeper_unit = "cgjob-keeper.service";
inline constexpr const char* slice_unit = "cgjob.slice";

// The exit status for what a restart cannot mend.
inline constexpr int lasting_fault_status = 78;

}  // namespace cgjob::sys
