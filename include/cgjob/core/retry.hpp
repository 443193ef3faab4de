#pragma once

#include "cgjob/core/ending.hpp"
#include "cgjob/core/ticket.hpp"

namespace cgjob {

// How often a rerunnable job goes back in the queue, so that one which takes the machine down cannot do
// so for ever.
inline constexpr std::uint32_t most_reruns = 3;
inline constexpr Duration longest_backoff = 10min;

// The job's own fault, unlike a cancel, an interruption or another job's failure.
bool is_own_failure(Result result);

// The ticket for the job's next attempt, if it gets one.
std::optional<Ticket> next_attempt(Ticket ticket, Result result, const Ending& ending);

}  // namespace cgjob
