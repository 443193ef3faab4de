#pragma once

#include <cstdint>
#include <span>
#include <vector>

// How many tasks jobs may have, so that the daemon and the keeper can always make one more.
namespace cgjob {

// A bound that the keeper is under together with its jobs, and perhaps with strangers.
struct TaskBound {
    std::uint64_t most = 0;
    std::uint64_t in_use = 0;
};

// What jobs must leave of such a bound.
std::uint64_t task_reserve(std::uint64_t most);

// For all jobs together, which have `held` tasks now.
std::uint64_t task_room(std::span<const TaskBound> bounds, std::uint64_t held);

// Between groups of jobs that have no cgroup in common, given what each holds. The first group is that of
// all plain jobs, and gets half of what is free; each other one is a scope.
std::vector<std::uint64_t> divide_task_room(std::uint64_t room, std::span<const std::uint64_t> held);

}  // namespace cgjob
