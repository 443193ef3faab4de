#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "cgjob/keeper/child_plan.hpp"
#include "cgjob/keeper/disk_workers.hpp"
#include "cgjob/keeper/survey.hpp"
#include "cgjob/keeper/task_budget.hpp"
#include "cgjob/keeper/tethers.hpp"
#include "cgjob/wire/messages.hpp"

namespace cgjob::keeper {

// The bytes that one user of a shared runner has on the disk.
struct Account {
    std::uint64_t stored = 0;
    std::uint64_t of_running_jobs = 0;
};

// What the keeper lends to each attempt.
struct Host {
    sys::EventLoop& loop;
    DiskWorkers& disk;
    TaskBudget& tasks;
    Tethers& tethers;
    const Survey& survey;
    sys::Fd output_directory;
    JobRlimits job_rlimits;
    wire::Settings settings;
    std::map<std::uint32_t, Account> accounts;
    // To the daemon, if there is one.
    std::function<void(const wire::FromKeeper&)> tell;
};

// Errors that pass when others let go of something.
inline bool is_shortage(int error) {
    return error == EAGAIN || error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOSPC ||
           error == EDQUOT;
}

}  // namespace cgjob::keeper
