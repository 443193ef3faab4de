#pragma once

#include "cgjob/core/ending.hpp"
#include "cgjob/sys/cgroup.hpp"

namespace cgjob::wire {

// Of every process that has been in the cgroup or below it. The keeper reads it at the end, the daemon live.
inline Usage read_usage(const sys::Cgroup& cgroup) {
    return {.cpu_usec = cgroup.read_number("cpu.stat", "usage_usec"),
            .memory_peak = cgroup.read_number("memory.peak")};
}

}  // namespace cgjob::wire
