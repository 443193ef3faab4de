#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cgjob/core/error.hpp"

namespace cgjob {

// For an attempt's whole tree of processes. None is no limit.
struct Limits {
    std::optional<std::uint64_t> memory;     // bytes
    std::optional<std::uint64_t> cpu_quota;  // microseconds of CPU time a second
    std::optional<std::uint32_t> tasks;
    std::optional<int> nice;

    bool operator==(const Limits&) const = default;
};

// What a keeper can enforce. Each text is empty if it can, and else the cause and the cure.
struct Abilities {
    std::string no_memory;
    std::string no_cpu_quota;
    std::string no_tasks;
    std::string no_scope;
    int lowest_nice = 0;
    int lowest_renice = 20;  // for a process that is nicer than that already
};

// A limit is never ignored: one that cannot be enforced is refused by name.
Expected<> check_enforceable(const Limits& limits, bool scope, const Abilities& abilities);
// The same, for a change to a job that is running.
Expected<> check_adjustable(const Limits& from, const Limits& to, const Abilities& abilities);

}  // namespace cgjob
