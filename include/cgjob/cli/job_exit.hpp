#pragma once

#include <string>

#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// How `run` and `wait` end for a single job.
struct JobExit {
    int status = 0;
    // Empty unless the job ended for a reason that neither it nor the user knows of.
    std::string explanation;
};

// The job has a result.
int exit_status_of(const JobRecord& job);

// The watcher's one job is finished.
JobExit job_exit(Client& client, const Watcher& watcher);

}  // namespace cgjob::cli
