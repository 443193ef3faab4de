#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cgjob/core/job_options.hpp"

namespace cgjob {

// Names a set of dependencies, which all the jobs that were submitted with it share.
struct GateId {
    std::int64_t value = 0;

    auto operator<=>(const GateId&) const = default;
};

// For a batch that has a cap or a halt; 0 is none.
struct BatchRule {
    IdRange ids;
    std::uint32_t slots = 0;
    std::uint32_t halt_after = 0;

    bool operator==(const BatchRule&) const = default;
};

struct RetryPlan {
    std::uint32_t allowed = 0;
    Duration backoff{};
    std::uint32_t used = 0;
    std::uint32_t streak = 0;  // failures in quick succession, each of which doubles the backoff

    bool operator==(const RetryPlan&) const = default;
};

// What the rules need to know of an unfinished job. All else stays in the store.
struct Ticket {
    std::string queue;
    std::uint32_t attempts = 0;  // made so far, with one under way
    std::uint32_t reruns_left = 0;
    bool stdin_passed = false;
    bool rm = false;
    bool rerunnable = false;
    bool is_on_idle = false;  // a queue's own command, which is not counted among its jobs
    std::int32_t priority = 0;
    Demand demand;
    std::optional<BatchRule> batch;
    RetryPlan retry;

    // What keeps it from being ready.
    bool held = false;
    std::optional<WallTime> not_before;
    std::optional<GateId> gate;

    std::uint32_t uid = 0;
    bool on_cluster = false;

    bool operator==(const Ticket&) const = default;
};

// The order in which jobs are served.
struct Rank {
    std::int32_t priority = 0;
    JobId id;

    bool operator<(const Rank& other) const {
        return priority != other.priority ? priority > other.priority : id < other.id;
    }
};

}  // namespace cgjob
