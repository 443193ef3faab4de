#pragma once

#include <string>

#include "cgjob/sys/service_manager.hpp"

// What is done about a runner from outside, through systemd or the standalone runner's files.
namespace cgjob::cli {

inline constexpr sys::Endpoint daemon_unit_object{sys::service_manager.service,
                                                  "/org/freedesktop/systemd1/unit/cgjob_2eservice",
                                                  "org.freedesktop.systemd1.Unit"};

// When a client starts the runner. Only a standalone one needs a client to bring it back from a crash.
enum class Launch { never, if_crashed, if_stopped };

enum class Presence { on_its_way, stopped, failed };

// For a daemon that does not answer: starts it if that is allowed, and says whether to expect it.
Presence summon_standalone(Launch launch);

Presence unit_presence(sys::Bus& bus);
// Returns once the start is queued.
void start_user_unit(sys::Bus& bus);
// Whether this user's services outlast their logins.
bool user_lingers();

// Why there is no answer, and the cure.
std::string explain_absence(sys::Instance instance, Presence presence);

// Returns when the unit has stopped.
void stop_unit(sys::Bus& bus, const std::string& unit);

}  // namespace cgjob::cli
