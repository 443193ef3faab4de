#pragma once

#include <cstdint>
#include <functional>

#include "cgjob/keeper/child_plan.hpp"
#include "cgjob/keeper/disk_workers.hpp"
#include "cgjob/keeper/survey.hpp"
#include "cgjob/keeper/task_budget.hpp"
#include "cgjob/wire/messages.hpp"

namespace cgjob::keeper {

// What the keeper lends to each attempt.
struct Host {
    sys::EventLoop& loop;
    DiskWorkers& disk;
    TaskBudget& tasks;
    const Survey& survey;
    sys::Fd output_directory;
    JobRlimits job_rlimits;
    std::uint64_t keep_free = 0;
    // To the daemon, if there is one.
    std::function<void(const wire::FromKeeper&)> tell;
};

// Errors that pass when others let go of something.
inline bool is_shortage(int error) {
    return error == EAGAIN || error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOSPC ||
           error == EDQUOT;
}

}  // namespace cgjob::keeper
