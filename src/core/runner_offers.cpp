#include "cgjob/core/runner.hpp"

namespace cgjob {
namespace {

// After a job that has run this long, a rest's delay of the next is little.
constexpr Duration long_run = 25 * Relay::patience;

}  // namespace

Duration Runner::time_to_rest(MonoTime now) const {
    const auto can_wait = [&](const auto& entry) {
        const ActiveAttempt& attempt = entry.second;
        return attempt.ticket.on_cluster || scheduler_.is_lent(attempt.ticket.queue) ||
               now - attempt.ordered_at >= long_run;
    };
    if (!has_offers() || relay_.is_recalling() || !std::all_of(active_.begin(), active_.end(), can_wait))
        return 0s;
    return relay_.time_in_hand() / 2;
}

void Runner::make_offers(Now now, Effects& effects) {
    if (!keeper_ || relay_.is_at_rest()) return;
    // The keeper does not know which queue an earlier keeper's attempt is in.
    const bool knows_all = std::all_of(active_.begin(), active_.end(), [&](const auto& attempt) {
        return attempt.second.keeper == keeper_ || attempt.second.ticket.on_cluster;
    });
    if (knows_all && !disk_low_ && lifecycle_->accepting()) {
        relay_.advance(scheduler_, *keeper_, now.mono, effects);
    } else {
        relay_.recall(effects);
    }
}

void Runner::take_offered(AttemptId id, Effects& effects) {
    const Ticket* ticket = scheduler_.room().jobs().find(id.job);
    if (ticket == nullptr || ticket->attempts + 1 != id.number || !relay_.take(scheduler_, id.job)) return;
    const bool is_frozen = frozen_queues_.contains(ticket->queue);
    assign(scheduler_.take(id.job), relay_.offered().keeper, effects);
    if (is_frozen) order(order::Freeze{id, true}, effects);
}

// A keeper drops its offers when its daemon goes, and forgets nothing unasked. Another keeper cannot say.
void Runner::settle_offers(const report::Greeting& greeting, Effects& effects) {
    for (const AttemptId id : greeting.attempts) take_offered(id, effects);
    if (relay_.offered().keeper != greeting.keeper) {
        for (const IdRange offered : relay_.offered().jobs.ranges()) {
            for (JobId job = offered.first; job <= offered.last; ++job) {
                if (const Ticket* ticket = scheduler_.room().jobs().find(job))
                    take_offered({job, ticket->attempts + 1}, effects);
            }
        }
    }
    relay_.clear(scheduler_, effects);
}

void Runner::on(const event::OffersRecovered& recovered, Now, Effects&) {
    relay_.recover(recovered.offered);
}

void Runner::on(const event::Recall&, Now, Effects& effects) {
    if (keeper_) relay_.recall(effects);
}

void Runner::on(const report::Taken& taken, Now, Effects& effects) {
    take_offered(taken.id, effects);
}

void Runner::on(const report::Recalled&, Now, Effects& effects) {
    relay_.clear(scheduler_, effects);
}

}  // namespace cgjob
