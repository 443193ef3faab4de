#include "cgjob/core/stop_policy.hpp"

#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

constexpr Duration default_stop_timeout = 30s;

const Option<StopPolicy> stop_option_rows[] = {
    {{"mode", OptionKind::text, "finish|drain|interrupt", "finish", "What a stop does with jobs"},
     [](StopPolicy& stop, std::string_view word) {
         return assign(stop.mode, parse_name<StopMode>(trimmed(word)));
     }},
    {{"timeout", OptionKind::number, "DURATION", "", "How long jobs have: 30s, or in a drain no limit"},
     [](StopPolicy& stop, std::string_view word) {
         stop.timeout_set = true;
         return assign(stop.timeout, parse_time_limit(word));
     }},
    {{"grace", OptionKind::number, "DURATION", "10s", "The most grace that a job gets after the timeout"},
     [](StopPolicy& stop, std::string_view word) { return assign(stop.grace, parse_duration(word)); }},
};

}  // namespace

OptionTable<StopPolicy> stop_options() {
    return stop_option_rows;
}

StopDeadline deadline_for(const StopPolicy& policy, MonoTime now) {
    std::optional<Duration> timeout = policy.timeout;
    if (!policy.timeout_set && policy.mode != StopMode::drain) timeout = default_stop_timeout;
    const auto end = timeout ? std::optional(now + *timeout) : std::nullopt;
    if (policy.mode == StopMode::interrupt) return {now, end};
    return {end, end ? std::optional(*end + policy.grace) : std::nullopt};
}

StopDeadline last_chance(MonoTime now) {
    return {now + 90s, now + 100s};
}

}  // namespace cgjob
