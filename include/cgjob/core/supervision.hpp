#pragma once

#include <bitset>
#include <optional>
#include <variant>

#include "cgjob/core/ending.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/stop_policy.hpp"

namespace cgjob {

// When one attempt is signalled and when it is killed. The keeper tells it what happened, calls `advance`
// then and at `next_deadline`, and does as it says until the cgroup is empty.
class Supervision {
public:
    enum class Action { none, signal, kill };
    enum class Hold { full_disk, paused };

    struct Policy {
        std::optional<Duration> timeout;
        Duration grace{};
        LeftoverPolicy leftovers{};
    };

    static constexpr Duration leftover_patience = 2s;

    Supervision(Policy policy, MonoTime started);

    void request_stop(StopCause cause, bool without_grace);
    void limit(const StopDeadline& deadline) { runner_stop_ = runner_stop_.tightened(deadline); }
    void main_exited(MonoTime now);
    // The timeout stands still while anything keeps the job from working.
    void set_held(Hold hold, bool held, MonoTime now);
    // Still counted from the start.
    void set_timeout(std::optional<Duration> timeout) { policy_.timeout = timeout; }

    [[nodiscard]] Action advance(MonoTime now);
    [[nodiscard]] std::optional<MonoTime> next_deadline() const;

    [[nodiscard]] StopCause cause() const { return cause_; }
    [[nodiscard]] bool escalated() const { return std::holds_alternative<Killed>(phase_); }

private:
    struct Working {};
    struct Signalled {
        MonoTime grace_ends;
    };
    struct Killed {
        MonoTime again_at;
        Duration pause;
    };

    [[nodiscard]] std::optional<MonoTime> timeout_at() const;
    [[nodiscard]] StopCause cause_due(MonoTime now) const;
    Action kill(MonoTime now, Duration pause);

    Policy policy_;
    std::variant<Working, Signalled, Killed> phase_;
    MonoTime clock_start_;  // moves forward by the time spent held
    std::bitset<2> holds_;
    std::optional<MonoTime> held_since_;
    std::optional<MonoTime> leftovers_at_;
    StopDeadline runner_stop_;
    StopCause cause_ = StopCause::none;
    bool without_grace_ = false;
};

}  // namespace cgjob
