#pragma once

#include <string>

#include "cgjob/daemon/engine.hpp"

namespace cgjob::daemon {

// The runner's phase, its counts and whatever is wrong, in a line.
std::string status_line(Engine& engine, const config::ConfigSource& config);
// The same for a runner that is about to accept jobs.
std::string ready_line(Engine& engine, const config::ConfigSource& config);

}  // namespace cgjob::daemon
