#pragma once

#include <sys/types.h>

#include <string>

namespace cgjob::daemon {

// Starts a dbus-daemon for this user alone, with its socket in the folder.
pid_t start_private_bus(const std::string& folder);

}  // namespace cgjob::daemon
