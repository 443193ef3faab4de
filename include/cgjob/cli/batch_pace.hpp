#pragma once

#include <optional>
#include <span>

#include "cgjob/core/job_record.hpp"

namespace cgjob::cli {

// How long a batch's unfinished jobs will take at the pace of `sample`: some of its finished jobs, and
// those that run. Time in which none of them ran is not counted. None until one has run to its end.
std::optional<Duration> time_left(std::span<const JobRecord> sample, std::uint64_t unfinished, WallTime now);

}  // namespace cgjob::cli
