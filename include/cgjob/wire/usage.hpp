#pragma once

#include "cgjob/core/ending.hpp"
#include "cgjob/sys/cgroup.hpp"

namespace cgjob::wire {

// The files that are worth trying. Which of them a cgroup has depends on its controllers and on the kernel.
struct Gauges {
    bool memory_peak = true;
    bool tasks_peak = true;
    bool io = true;
    bool pressure = true;

    static Gauges of(const sys::Cgroup& cgroup);
};

// Of every process that has been in the cgroup or below it. The keeper reads it at the end, the daemon live.
// `age` is at least how long it has had processes.
Usage read_usage(const sys::Cgroup& cgroup, Gauges gauges = {}, Duration age = Duration::max());

}  // namespace cgjob::wire
