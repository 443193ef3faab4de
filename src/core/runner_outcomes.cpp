#include "cgjob/core/runner.hpp"

namespace cgjob {
namespace {

// Neighbours that end alike are one change, which the store writes many times as fast.
void add_finished(change::Finished next, std::vector<Change>& changes) {
    auto* run = changes.empty() ? nullptr : std::get_if<change::Finished>(&changes.back());
    if (run != nullptr && AttemptId{run->last.job + run->count, run->last.number} == next.last &&
        std::tie(run->result, run->at, run->rm, run->detail) ==
            std::tie(next.result, next.at, next.rm, next.detail)) {
        ++run->count;
    } else {
        changes.emplace_back(std::move(next));
    }
}

}  // namespace

void Runner::on(const event::TallyRecovered& recovered, Now, Effects&) {
    tallies_[recovered.queue] = recovered.tally;
}

void Runner::on(const event::FailuresRecovered& recovered, Now, Effects&) {
    batch_failures_[recovered.batch.first] = recovered.count;
}

void Runner::conclude(Active attempt, report::Ended ended, Effects& effects) {
    Ticket ticket = std::move(attempt->second.ticket);
    const bool cancelled = attempt->second.cancel != CancelRequest::none;
    const AttemptId id = ended.id;
    active_.erase(attempt);
    scheduler_.release(id.job, ticket);

    // The first cause stands, even if the keeper that was told of it is lost.
    if (cancelled && ended.ending.cause == StopCause::keeper_lost) ended.ending.cause = StopCause::cancel;
    const WallTime at = ended.ending.emptied_at;
    Verdict verdict = judge(ended.ending);
    const Result result = verdict.result;
    const auto next = cancelled ? std::nullopt : next_attempt(ticket, result, ended.ending);
    effects.changes.emplace_back(change::AttemptEnded{std::move(ended), std::move(verdict)});
    if (!next) return finish({{id.job, std::move(ticket), result}}, at, effects);
    scheduler_.room().add({id.job, id.job}, *next);
    effects.changes.emplace_back(
        change::Requeued{id, result, next->reruns_left, next->retry, next->not_before});
}

// A list rather than recursion, as a failure may spread down a chain of any length.
void Runner::finish(std::deque<Leaver> leavers, WallTime at, Effects& effects) {
    for (; !leavers.empty(); leavers.pop_front()) {
        const Leaver& leaver = leavers.front();
        const auto& [job, ticket, result, detail] = leaver;
        add_finished({{job, ticket.attempts}, result, at, ticket.rm, detail}, effects.changes);
        if (ticket.stdin_passed) order(order::DropInput{job}, effects);
        doom(scheduler_.room().cause_finished(job, result == Result::success), {job, result}, leavers);
        count_for_queue(leaver, effects);
        count_for_batch(leaver, leavers);
    }
}

void Runner::doom(std::vector<WaitingRoom::Entry> dependants, event::Depends::Failed cause,
                  std::deque<Leaver>& leavers) {
    for (WaitingRoom::Entry& dependant : dependants) {
        leavers.push_back(
            {dependant.id, std::move(dependant.value), Result::dependency_failed,
             fmt::format("it needed job {}, which ended as {}", cause.job, name_of(cause.result))});
    }
}

void Runner::count_for_queue(const Leaver& leaver, Effects& effects) {
    const std::string& name = leaver.ticket.queue;
    const QueueSettings& queue = scheduler_.settings(name);
    if (leaver.ticket.is_on_idle || (queue.pause_after_failures == 0 && queue.on_idle.empty())) return;
    Tally& tally = tallies_[name];
    const Tally before = tally;
    if (!queue.on_idle.empty()) ++tally.results.at(static_cast<std::size_t>(leaver.result));
    if (leaver.result == Result::success || queue.paused) {
        tally.failures_in_a_row = 0;
    } else if (queue.pause_after_failures > 0 && is_own_failure(leaver.result) &&
               ++tally.failures_in_a_row >= queue.pause_after_failures) {
        tally.failures_in_a_row = 0;
        scheduler_.pause(name);
        effects.changes.emplace_back(change::QueuePaused{name});
    }
    if (tally != before) effects.changes.emplace_back(change::Tallied{name, tally});
}

void Runner::count_for_batch(const Leaver& leaver, std::deque<Leaver>& leavers) {
    const auto& batch = leaver.ticket.batch;
    if (!batch || batch->halt_after == 0 || !is_own_failure(leaver.result)) return;
    const std::uint64_t failures = ++batch_failures_[batch->ids.first];
    if (failures < batch->halt_after) return;
    IdSet halted;
    halted.insert(batch->ids);
    // An offered job may have started.
    for (const IdRange offered : relay_.offered().jobs.ranges(batch->ids)) halted.erase(offered);
    for (auto& [job, ticket] : scheduler_.room().withdraw_all(halted.ranges())) {
        leavers.push_back({job, std::move(ticket), Result::cancelled,
                           fmt::format("its batch was halted, as {} of its jobs had failed", failures)});
    }
}

void Runner::report_idle_queues(Effects& effects) {
    for (auto& [name, tally] : tallies_) {
        if (tally.total() == 0 || !scheduler_.is_idle(name)) continue;
        if (const auto& script = scheduler_.settings(name).on_idle; !script.empty())
            effects.idle_queues.push_back({name, script, tally});
        tally.results = {};
        effects.changes.emplace_back(change::Tallied{name, tally});
    }
}

}  // namespace cgjob
