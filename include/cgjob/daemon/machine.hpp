#pragma once

#include <cstdint>

#include "cgjob/core/queue_settings.hpp"

// What the machine has to give.
namespace cgjob::daemon {

std::uint32_t usable_cpus();
// The machine's, or less if a cgroup above the runner has a limit, as in a container.
std::uint64_t usable_memory();
Expected<Pressure> read_pressure();

}  // namespace cgjob::daemon
