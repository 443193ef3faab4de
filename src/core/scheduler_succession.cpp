#include <algorithm>

#include "cgjob/core/scheduler.hpp"

// Which jobs may follow one another with no decision in between.
namespace cgjob {
namespace {

std::optional<JobId> capped_batch_of(const Ticket& ticket) {
    return ticket.batch && ticket.batch->slots > 0 ? std::optional(ticket.batch->ids.first) : std::nullopt;
}

// After a backoff, a retry is like any job whose start time comes: the offers are recalled for it then.
bool may_return_at_once(const RetryPlan& retry) {
    return retry.allowed > 0 && retry.backoff < 500ms;
}

}  // namespace

bool Scheduler::only_frees_its_slot(JobId id, const Ticket& ticket) const {
    return ticket.demand.empty() && !may_return_at_once(ticket.retry) && !ticket.is_on_idle &&
           !ticket.on_cluster && (!ticket.batch || ticket.batch->halt_after == 0) && !room_.gates().names(id);
}

std::uint32_t Scheduler::lent_to(std::uint32_t uid, std::string_view other_than_queue) const {
    std::uint32_t slots = 0;
    for (const auto& [queue, loan] : loans_)
        slots += loan.uid == uid && queue != other_than_queue ? loan.slots : 0;
    return slots;
}

// Jobs that lack resources are no rivals, as no job of this queue holds any.
const Ticket* Scheduler::unrivalled_head(const std::string& queue) const {
    const Ticket* found = nullptr;
    std::vector<JobId> capped_elsewhere;
    for (const Rank head : room_.heads()) {
        const Ticket& ticket = *room_.jobs().find(head.id);
        if (ticket.queue != queue) {
            if (const auto batch = capped_batch_of(ticket)) capped_elsewhere.push_back(*batch);
        } else if (ticket.demand.empty() || occupancy_.ledger().fit(resources_, ticket.demand)) {
            if (found != nullptr) return nullptr;
            found = &ticket;
        }
    }
    const bool shares_its_cap =
        found != nullptr && std::any_of(capped_elsewhere.begin(), capped_elsewhere.end(),
                                        [&](JobId batch) { return batch == capped_batch_of(*found); });
    return shares_its_cap ? nullptr : found;
}

Scheduler::Succession Scheduler::succession(const std::string& queue, std::size_t most) const {
    const QueueSettings& rules = settings(queue);
    if (rules.paused || rules.pause_after_failures > 0 || under_pressure(rules)) return {};
    const Ticket* head = unrivalled_head(queue);
    if (head == nullptr || is_full(head->uid)) return {};

    const auto batch = capped_batch_of(*head);
    for (const auto& [rank, job] : running_) {
        const bool is_here = job.ticket.queue == queue;
        if (is_here && !only_frees_its_slot(job.id, job.ticket)) return {};
        // The keeper counts a queue's jobs, so under a batch's cap those must be just the batch's.
        if (batch && is_here != (capped_batch_of(job.ticket) == batch)) return {};
    }
    Succession next{.slots = batch ? std::min(rules.slots, head->batch->slots) : rules.slots};
    if (next.slots == 0 ||
        (head->uid != 0 && most_running_ &&
         occupancy_.of_user(head->uid) + lent_to(head->uid, queue) + next.slots >= *most_running_))
        return {};

    const IdSet& lane = room_.peers_of(*head);
    for (auto id = lane.next_from({}); id && next.jobs.size() < most; id = lane.next_from(*id + 1)) {
        if (!only_frees_its_slot(*id, *room_.jobs().find(*id))) break;
        next.jobs.push_back(*id);
    }
    return next;
}

}  // namespace cgjob
