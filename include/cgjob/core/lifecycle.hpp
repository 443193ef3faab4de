#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "cgjob/core/stop_policy.hpp"

namespace cgjob {

// The runner's own state: starting, accepting, closing, stopped, and never backwards.
class Lifecycle {
public:
    struct Starting {};
    struct Accepting {};
    struct Closing {
        StopMode mode;
        StopDeadline deadline;
    };
    struct Stopped {};

    void become_ready();
    // Begins a stop. One under way can only be hastened, by a stricter mode or an earlier deadline.
    void close(StopMode mode, const StopDeadline& deadline);
    void become_stopped() { phase_ = Stopped{}; }

    [[nodiscard]] bool starting() const { return std::holds_alternative<Starting>(phase_); }
    [[nodiscard]] bool accepting() const { return std::holds_alternative<Accepting>(phase_); }
    [[nodiscard]] const Closing* closing() const { return std::get_if<Closing>(&phase_); }
    [[nodiscard]] bool stopped() const { return std::holds_alternative<Stopped>(phase_); }
    [[nodiscard]] std::string_view name() const;

    [[nodiscard]] bool may_start_jobs(MonoTime now) const;

private:
    std::variant<Starting, Accepting, Closing, Stopped> phase_;
};

}  // namespace cgjob
