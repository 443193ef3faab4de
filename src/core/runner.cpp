#include "cgjob/core/runner.hpp"

#include <set>

namespace cgjob {
namespace {

order::Stop cancellation(JobId job, const ActiveAttempt& attempt) {
    return {{job, attempt.ticket.attempts}, StopCause::cancel, attempt.cancel == CancelRequest::now};
}

}  // namespace

void Runner::step(Event event, Now now, Effects& effects) {
    std::visit([&](auto& happened) { on(happened, now, effects); }, event);
}

Reason Runner::reason_for(JobId job) const {
    return disk_low_ && !active_.contains(job) ? Reason::disk : Reason::slots;
}

bool Runner::has_work(MonoTime now) const {
    const bool cannot_start = !keeper_ || disk_low_;
    return !active_.empty() || (lifecycle_->may_start_jobs(now) && cannot_start && scheduler_.waiting() > 0);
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

void Runner::on(const event::Queued& queued, Now, Effects&) {
    scheduler_.enqueue(queued.ids, queued.ticket);
}

void Runner::on(const event::Recovered& recovered, Now, Effects&) {
    scheduler_.occupy(recovered.attempt.ticket);
    active_.emplace(recovered.job, recovered.attempt);
}

void Runner::on(const event::Cancel& cancel, Now now, Effects& effects) {
    if (const auto ticket = scheduler_.withdraw(cancel.job)) {
        finish({cancel.job, ticket->attempts}, Result::cancelled, now.wall, *ticket, effects);
        return;
    }
    const auto attempt = active_.find(cancel.job);
    if (attempt == active_.end() || attempt->second.cancel >= cancel.request) return;
    attempt->second.cancel = cancel.request;
    effects.changes.emplace_back(change::CancelRequested{cancel.job, cancel.request});
    order(cancellation(cancel.job, attempt->second), effects);
}

void Runner::on(const event::QueuesSet& set, Now, Effects&) {
    scheduler_.configure(set.queues);
}

void Runner::on(const event::DiskLow& disk, Now, Effects&) {
    disk_low_ = disk.low;
}

void Runner::on(const event::KeeperGone&, Now, Effects&) {
    keeper_.reset();
}

void Runner::on(const event::Closing& closing, Now, Effects& effects) {
    lifecycle_->close(closing.mode, closing.deadline);
    if (const auto* stop = lifecycle_->closing()) order(order::Close{stop->deadline}, effects);
}

void Runner::on(const event::TurnEnded&, Now now, Effects& effects) {
    if (!keeper_ || disk_low_ || !lifecycle_->may_start_jobs(now.mono)) return;
    while (auto pick = scheduler_.take_next()) {
        const AttemptId id{pick->id, ++pick->value.attempts};
        active_.emplace(id.job, ActiveAttempt{std::move(pick->value), *keeper_});
        effects.changes.emplace_back(change::Assigned{id, *keeper_});
        order(order::Start{id}, effects);
    }
}

void Runner::on(const report::Greeting& greeting, Now now, Effects& effects) {
    keeper_ = greeting.keeper;
    if (const auto* stop = lifecycle_->closing()) order(order::Close{stop->deadline}, effects);
    const std::set<AttemptId> known(greeting.attempts.begin(), greeting.attempts.end());
    for (const AttemptId id : known) {
        // Either its result is stored already, or the store was replaced and nobody would ever end it.
        if (find(id) == active_.end()) order(order::Stop{id, StopCause::runner_stop}, effects);
    }
    for (auto next = active_.begin(); next != active_.end();) {
        const auto attempt = next++;
        reconcile(attempt, known.contains({attempt->first, attempt->second.ticket.attempts}), now, effects);
    }
    for (const JobId job : greeting.held_inputs) {
        if (!active_.contains(job) && !scheduler_.is_waiting(job)) order(order::DropInput{job}, effects);
    }
}

void Runner::reconcile(Active attempt, bool known, Now now, Effects& effects) {
    const auto& [job, state] = *attempt;
    const AttemptId id{job, state.ticket.attempts};
    const bool cancelled = state.cancel != CancelRequest::none;
    // A keeper forgets nothing unasked, so one that does not know its own attempt never got it.
    const bool undelivered = state.keeper == keeper_ && state.stage == ActiveAttempt::Stage::assigned;
    if (known) {
        if (cancelled) order(cancellation(job, state), effects);
    } else if (undelivered && !cancelled) {
        order(order::Start{id}, effects);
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

void Runner::on(report::Ended& ended, Now, Effects& effects) {
    const AttemptId id = ended.id;
    if (const auto attempt = find(id); attempt != active_.end()) conclude(attempt, std::move(ended), effects);
    order(order::Forget{id}, effects);
}

void Runner::conclude(Active attempt, report::Ended ended, Effects& effects) {
    Ticket ticket = std::move(attempt->second.ticket);
    const bool cancelled = attempt->second.cancel != CancelRequest::none;
    active_.erase(attempt);
    scheduler_.release(ticket);

    const AttemptId id = ended.id;
    const WallTime at = ended.ending.emptied_at;
    Verdict verdict = judge(ended.ending);
    const Result result = verdict.result;
    effects.changes.emplace_back(change::AttemptEnded{std::move(ended), std::move(verdict)});
    if (result == Result::interrupted && ticket.reruns_left > 0 && !cancelled) {
        --ticket.reruns_left;
        scheduler_.enqueue({id.job, id.job}, ticket);
        effects.changes.emplace_back(change::Requeued{id, result, ticket.reruns_left});
    } else {
        finish(id, result, at, ticket, effects);
    }
}

void Runner::finish(AttemptId last, Result result, WallTime at, const Ticket& ticket, Effects& effects) {
    effects.changes.emplace_back(change::Finished{last, result, at, ticket.rm});
    if (ticket.stdin_passed) order(order::DropInput{last.job}, effects);
}

}  // namespace cgjob
