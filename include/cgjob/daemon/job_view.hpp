#pragma once

#include <optional>

#include "cgjob/core/job_record.hpp"
#include "cgjob/daemon/engine.hpp"

namespace cgjob::daemon {

// The stored record, with what is only known live: why it waits, and what it has used so far.
std::optional<JobRecord> view_job(Engine& engine, JobId id, std::optional<std::uint32_t> attempt = {});

// Every state and result, at 0.
Totals empty_totals();
Totals runner_totals(Engine& engine);

}  // namespace cgjob::daemon
