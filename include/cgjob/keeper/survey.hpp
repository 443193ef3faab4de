#pragma once

#include "cgjob/core/limits.hpp"
#include "cgjob/sys/instance.hpp"
#include "cgjob/wire/usage.hpp"

namespace cgjob::keeper {

// What a job's cgroup really has here, whatever was asked of the service manager.
struct Survey {
    Abilities abilities;
    wire::Gauges gauges;
    bool counts_oom_kills = false;
    bool weighs_cpu = false;
    int own_nice = 0;
};

Survey survey_cgroups(const sys::Cgroup& jobs, sys::Instance instance);

bool machine_has_swap();

}  // namespace cgjob::keeper
