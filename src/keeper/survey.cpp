#include "cgjob/keeper/survey.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>

namespace cgjob::keeper {
namespace {

std::string_view delegation_cure(sys::Instance instance) {
    switch (instance) {
        case sys::Instance::system:
            return "see that no DisableControllers= applies to cgjob.slice and, in a container, that the "
                   "host "
                   "delegates it";
        case sys::Instance::user:
            return "have root set Delegate=cpu io memory pids in a drop-in for user@.service, and log in "
                   "again";
        case sys::Instance::standalone:
            break;
    }
    return "run cgjobd --standalone as the container's first process, or set CGJOB_CGROUP to a cgroup that "
           "has "
           "the controller and no process of its own";
}

// Empty if the job's cgroup has the controller's file.
std::string lack_of(const sys::Cgroup& job, const std::string& controller, sys::Instance instance) {
    const std::string file = controller + ".max";
    if (job.has(file)) return "";
    if (job.offers(controller))
        return fmt::format("this kernel was built without {}; use one that has it", file);
    return fmt::format(
        "the {} controller is not delegated to it; {}. A machine that has the controller on cgroup v1 must "
        "be "
        "booted with systemd.unified_cgroup_hierarchy=1",
        controller, delegation_cure(instance));
}

// A capability may hold only in a user namespace, where it does not count, so this is tried.
int lowest_nice_by_right(int own_nice) {
    constexpr int lowest = -20;
    rlimit allowed{};
    getrlimit(RLIMIT_NICE, &allowed);
    if (own_nice > lowest && setpriority(PRIO_PROCESS, 0, lowest) == 0) {
        setpriority(PRIO_PROCESS, 0, own_nice);
        return lowest;
    }
    return 20 - static_cast<int>(std::min<rlim_t>(allowed.rlim_cur, 40));
}

}  // namespace

bool machine_has_swap() {
    struct sysinfo machine {};
    return sysinfo(&machine) < 0 || machine.totalswap > 0;
}

Survey survey_cgroups(const sys::Cgroup& jobs, sys::Instance instance) {
    const sys::Cgroup job = jobs.ensure_child("survey");
    Survey found{.abilities = {.no_memory = lack_of(job, "memory", instance),
                               .no_cpu_quota = lack_of(job, "cpu", instance),
                               .no_tasks = lack_of(job, "pids", instance)},
                 .gauges = wire::Gauges::of(job),
                 .counts_oom_kills = job.has("memory.events"),
                 .weighs_cpu = job.has("cpu.weight.nice"),
                 .own_nice = getpriority(PRIO_PROCESS, 0)};
    Abilities& abilities = found.abilities;
    if (abilities.no_memory.empty() && !job.has("memory.swap.max") && machine_has_swap()) {
        abilities.no_memory =
            "the kernel does not account for swap, where a job could go past its limit; boot it with "
            "swapaccount=1, or turn swap off";
    }
    if (instance == sys::Instance::standalone)
        abilities.no_scope =
            "a standalone runner has no systemd; leave it out, or use the user or system runner";
    abilities.lowest_renice = lowest_nice_by_right(found.own_nice);
    abilities.lowest_nice = std::min(found.own_nice, abilities.lowest_renice);
    jobs.remove_child("survey");
    return found;
}

}  // namespace cgjob::keeper
