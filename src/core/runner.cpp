#include "cgjob/core/runner.hpp"

#include <algorithm>
#include <set>

namespace cgjob {

void Runner::step(Event event, Now now, Effects& effects) {
    std::visit([&](auto& happened) { on(happened, now, effects); }, event);
}

Explanation Runner::explain(JobId job) const {
    if (!scheduler_.room().jobs().contains(job)) return {Reason::slots, "is being started"};
    return scheduler_.explain(job, disk_low_);
}

bool Runner::has_local_attempts() const {
    return std::any_of(active_.begin(), active_.end(),
                       [](const auto& attempt) { return !attempt.second.ticket.on_cluster; });
}

bool Runner::is_on_cluster(JobId job) const {
    const auto attempt = active_.find(job);
    return attempt != active_.end() && attempt->second.ticket.on_cluster;
}

// Cluster jobs run on through a stop.
bool Runner::has_work(MonoTime now) const {
    if (has_local_attempts() || has_offers()) return true;
    return lifecycle_->may_start_jobs(now) &&
           (scheduler_.has_startable_job() || scheduler_.room().has_job_due_soon());
}

Expected<> Runner::admit(std::string_view queue) const {
    if (lifecycle_->starting()) return refusal(Errc::unavailable, "the runner is still starting; try again");
    if (!lifecycle_->accepting()) {
        return refusal(Errc::stopping,
                       "the runner is stopping and takes no new jobs; submit after its next start");
    }
    if (disk_low_) {
        return refusal(Errc::disk_full,
                       "the runner's disk is nearly full; free some space, or run `cgjob clean`");
    }
    return scheduler_.check_queue(queue);
}

Runner::Active Runner::find(AttemptId id) {
    const auto attempt = active_.find(id.job);
    return attempt != active_.end() && attempt->second.ticket.attempts == id.number ? attempt : active_.end();
}

// Without a keeper an order is dropped: the next greeting gives it again if it is still due.
void Runner::order(Order what, Effects& effects) {
    if (keeper_) effects.orders.push_back(what);
}

void Runner::order(Order what, bool on_cluster, Effects& effects) {
    if (!on_cluster) return order(what, effects);
    effects.cluster_orders.push_back(what);
}

void Runner::order_cancel(Active attempt, Effects& effects) {
    const auto& [job, state] = *attempt;
    order(order::Stop{{job, state.ticket.attempts}, StopCause::cancel, state.cancel == CancelRequest::now},
          state.ticket.on_cluster, effects);
}

void Runner::on(const event::Recovered& recovered, Now, Effects&) {
    scheduler_.occupy({recovered.job, recovered.attempt.ticket, recovered.attempt.holdings});
    active_.emplace(recovered.job, recovered.attempt);
}

void Runner::on(const event::PressureRead& read, Now, Effects&) {
    scheduler_.set_pressure(read.pressure);
}

void Runner::on(const event::DiskLow& disk, Now, Effects&) {
    disk_low_ = disk.low;
}

void Runner::on(const event::KeeperGone& gone, Now, Effects& effects) {
    if (keeper_ && gone.heard_out) relay_.clear(scheduler_, effects);
    keeper_.reset();
}

void Runner::on(const event::Closing& closing, Now now, Effects& effects) {
    on(event::Recall{}, now, effects);
    lifecycle_->close(closing.mode, closing.deadline);
    if (const auto* stop = lifecycle_->closing()) order(order::Close{stop->deadline}, effects);
    // A drain has no timeout to end a paused job.
    if (closing.mode != StopMode::drain) return;
    for (const auto& [job, attempt] : active_) {
        if (attempt.stage == ActiveAttempt::Stage::paused)
            order(order::Freeze{{job, attempt.ticket.attempts}, false}, effects);
    }
}

void Runner::on(const event::TurnEnded&, Now now, Effects& effects) {
    scheduler_.room().advance(now.wall);
    report_idle_queues(effects);
    if (keeper_ && !disk_low_ && lifecycle_->may_start_jobs(now.mono)) {
        while (auto next = scheduler_.take_next()) {
            const bool on_cluster = next->ticket.on_cluster;
            const AttemptId id = assign(std::move(*next), on_cluster ? KeeperId{} : *keeper_, effects);
            active_.at(id.job).ordered_at = now.mono;
            order(order::Start{id}, on_cluster, effects);
        }
    }
    make_offers(now, effects);
}

AttemptId Runner::assign(Scheduler::Placement placement, KeeperId keeper, Effects& effects) {
    const AttemptId id{placement.id, ++placement.ticket.attempts};
    effects.changes.emplace_back(change::Assigned{id, keeper, placement.holdings});
    active_.emplace(id.job, ActiveAttempt{.ticket = std::move(placement.ticket),
                                          .keeper = keeper,
                                          .holdings = std::move(placement.holdings)});
    return id;
}

void Runner::on(const report::Greeting& greeting, Now now, Effects& effects) {
    keeper_ = greeting.keeper;
    settle_offers(greeting, effects);
    if (const auto* stop = lifecycle_->closing()) order(order::Close{stop->deadline}, effects);
    const std::set<AttemptId> known(greeting.attempts.begin(), greeting.attempts.end());
    for (const AttemptId id : known) {
        // Either its result is stored already, or the store was replaced and nobody would ever end it.
        if (find(id) == active_.end()) order(order::Stop{id, StopCause::runner_stop}, effects);
    }
    for (auto next = active_.begin(); next != active_.end();) {
        const auto attempt = next++;
        if (attempt->second.ticket.on_cluster) continue;
        reconcile(attempt, known.contains({attempt->first, attempt->second.ticket.attempts}), now, effects);
    }
    for (const JobId job : greeting.held_inputs) {
        // The id of a submission that was never stored may be another job's by now.
        const auto attempt = active_.find(job);
        const Ticket* ticket =
            attempt != active_.end() ? &attempt->second.ticket : scheduler_.room().jobs().find(job);
        if (ticket == nullptr || !ticket->stdin_passed) order(order::DropInput{job}, effects);
    }
}

void Runner::reconcile(Active attempt, bool known, Now now, Effects& effects) {
    const auto& [job, state] = *attempt;
    const AttemptId id{job, state.ticket.attempts};
    const bool cancelled = state.cancel != CancelRequest::none;
    // A keeper forgets nothing unasked, so one that does not know its own attempt never got it.
    const bool undelivered = state.keeper == keeper_ && state.stage == ActiveAttempt::Stage::assigned;
    if (known) {
        // Either may have been committed and then lost in a crash.
        order(order::Adjust{id}, effects);
        if (cancelled) order_cancel(attempt, effects);
    } else if (undelivered && !cancelled) {
        order(order::Start{id}, effects);
        if (frozen_queues_.contains(state.ticket.queue)) order(order::Freeze{id, true}, effects);
    } else {
        const Ending unseen{.cause = undelivered ? StopCause::cancel : StopCause::keeper_lost,
                            .emptied_at = now.wall};
        conclude(attempt, {.id = id, .ending = unseen, .output_in_file = !undelivered}, effects);
    }
}

void Runner::on(const report::Started& started, Now, Effects& effects) {
    const auto attempt = find(started.id);
    if (attempt == active_.end() || attempt->second.stage != ActiveAttempt::Stage::assigned) return;
    attempt->second.stage = ActiveAttempt::Stage::running;
    effects.changes.emplace_back(started);
}

void Runner::on(const report::Signalled& signalled, Now, Effects& effects) {
    const auto attempt = find(signalled.id);
    if (attempt == active_.end() || attempt->second.stage == ActiveAttempt::Stage::stopping) return;
    attempt->second.stage = ActiveAttempt::Stage::stopping;
    effects.changes.emplace_back(signalled);
}

void Runner::on(report::Ended& ended, Now now, Effects& effects) {
    const AttemptId id = ended.id;
    // The keeper must never be told to forget an attempt that the store has yet to hear of.
    take_offered(id, effects);
    const auto attempt = find(id);
    const bool on_cluster = attempt != active_.end() && attempt->second.ticket.on_cluster;
    if (attempt != active_.end()) {
        if (!on_cluster) relay_.job_ended(attempt->second.ticket.queue, now.mono);
        conclude(attempt, std::move(ended), effects);
    }
    order(order::Forget{id}, on_cluster, effects);
}

void Runner::on(const report::Frozen& frozen, Now, Effects& effects) {
    using Stage = ActiveAttempt::Stage;
    const auto attempt = find(frozen.id);
    if (attempt == active_.end() || attempt->second.stage != (frozen.frozen ? Stage::running : Stage::paused))
        return;
    attempt->second.stage = frozen.frozen ? Stage::paused : Stage::running;
    effects.changes.emplace_back(frozen);
}

void Runner::on(const report::Notice& notice, Now, Effects& effects) {
    const auto attempt = find(notice.id);
    if (attempt == active_.end()) return;
    // Each status is stored as an event, so a user who may store no more has none.
    const bool full = scheduler_.is_full(attempt->second.ticket.uid);
    effects.changes.emplace_back(report::Notice{notice.id, notice.ready, full ? "" : notice.status});
}

}  // namespace cgjob
