#pragma once

#include <array>
#include <optional>

#include "cgjob/core/names.hpp"
#include "cgjob/core/option_table.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

enum class StopMode : std::uint8_t { finish, drain, interrupt };

template <>
struct Names<StopMode> {
    static constexpr std::array all = std::to_array<std::string_view>({"finish", "drain", "interrupt"});
};

// The config's [stop] table.
struct StopPolicy {
    StopMode mode{};
    bool timeout_set = false;
    std::optional<Duration> timeout;
    Duration grace{};
};

OptionTable<StopPolicy> stop_options();

// When a stop's jobs get the stop sequence, and when KILL whatever their own grace. None is never.
struct StopDeadline {
    std::optional<MonoTime> interrupt_at;
    std::optional<MonoTime> kill_at;

    bool operator==(const StopDeadline&) const = default;
    // Deadlines only ever move closer.
    [[nodiscard]] StopDeadline tightened(const StopDeadline& other) const {
        return {earliest(interrupt_at, other.interrupt_at), earliest(kill_at, other.kill_at)};
    }
};

StopDeadline deadline_for(const StopPolicy& policy, MonoTime now);

// For logout and power-off, where a user manager kills whatever is left after 120 s.
StopDeadline last_chance(MonoTime now);

}  // namespace cgjob
