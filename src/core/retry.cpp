#include "cgjob/core/retry.hpp"

#include <algorithm>

namespace cgjob {

bool is_own_failure(Result result) {
    return result != Result::success && result != Result::cancelled && result != Result::interrupted &&
           result != Result::dependency_failed;
}

std::optional<Ticket> next_attempt(Ticket ticket, Result result, const Ending& ending) {
    const bool interrupted = result == Result::interrupted;
    if (interrupted && ticket.reruns_left > 0) {
        --ticket.reruns_left;
        return ticket;
    }
    RetryPlan& retry = ticket.retry;
    const bool worth_retrying = is_own_failure(result) || (interrupted && ticket.rerunnable);
    if (!worth_retrying || retry.used >= retry.allowed) return std::nullopt;

    const Duration cap = std::max(longest_backoff, retry.backoff);
    // A worker that dies once a day is not in a loop.
    if (ending.started_at && ending.emptied_at - *ending.started_at > cap) retry.streak = 0;
    Duration pause = retry.backoff;
    for (std::uint32_t doubled = 0; doubled < retry.streak && pause > 0s && pause < cap; ++doubled)
        pause *= 2;
    ticket.not_before = ending.emptied_at + std::min(pause, cap);
    ++retry.used;
    ++retry.streak;
    return ticket;
}

}  // namespace cgjob
