#pragma once

#include <optional>
#include <vector>

#include "cgjob/core/task_room.hpp"
#include "cgjob/keeper/job_cgroup.hpp"
#include "cgjob/sys/event_loop.hpp"

namespace cgjob::keeper {

// Holds all jobs together below whatever bounds the keeper's own tasks. Strangers share those bounds and an
// administrator can change them, so they are measured again while jobs run. Does nothing without the pids
// controller.
class TaskBudget {
public:
    TaskBudget(sys::EventLoop& loop, JobCgroup::Parent jobs);

    // The parent of a job in a scope.
    void add(JobCgroup::Parent parent);
    void remove(const JobCgroup::Parent& parent) { std::erase(parents_, parent); }

    // For a job that is about to run without a limit of its own: it must leave room for others to start.
    [[nodiscard]] std::optional<std::uint32_t> most_for_one_job();

private:
    [[nodiscard]] std::vector<TaskBound> bounds() const;
    bool divide();

    std::vector<JobCgroup::Parent> parents_;
    bool enabled_;
    sys::Timer timer_;
    std::uint64_t room_ = UINT32_MAX;
};

}  // namespace cgjob::keeper
