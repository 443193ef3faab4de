#include "cgjob/core/limits.hpp"

#include <algorithm>

namespace cgjob {

Expected<> check_enforceable(const Limits& limits, bool scope, const Abilities& abilities) {
    const auto cannot = [](std::string_view option, std::string_view why) {
        return refusal(Errc::unsupported, "{}: this runner cannot enforce it: {}", option, why);
    };
    if (limits.memory && !abilities.no_memory.empty()) return cannot("memory", abilities.no_memory);
    if (limits.cpu_quota && !abilities.no_cpu_quota.empty())
        return cannot("cpu-quota", abilities.no_cpu_quota);
    if (limits.tasks && !abilities.no_tasks.empty()) return cannot("tasks", abilities.no_tasks);
    if (scope && !abilities.no_scope.empty()) return cannot("scope", abilities.no_scope);
    if (limits.nice && *limits.nice < abilities.lowest_nice) {
        return cannot("nice",
                      fmt::format("the lowest that it may set is {}; use that, or raise its RLIMIT_NICE "
                                  "(LimitNICE= of cgjob-keeper.service)",
                                  abilities.lowest_nice));
    }
    return {};
}

Expected<> check_adjustable(const Limits& from, const Limits& to, const Abilities& abilities) {
    if (from.nice && to.nice.value_or(0) < std::min(*from.nice, abilities.lowest_renice)) {
        return refusal(
            Errc::unsupported,
            "nice: this runner may only raise it while a job runs; submit the job again, or raise the "
            "runner's RLIMIT_NICE (LimitNICE= of cgjob-keeper.service)");
    }
    return check_enforceable(to, false, abilities);
}

}  // namespace cgjob
