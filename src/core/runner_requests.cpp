#include "cgjob/core/runner.hpp"

namespace cgjob {

void Runner::on(const event::Queued& queued, Now, Effects&) {
    scheduler_.room().add(queued.ids, queued.ticket);
}

void Runner::on(const event::Revived& revived, Now, Effects&) {
    scheduler_.room().cause_revived(revived.job);
    scheduler_.room().add({revived.job, revived.job}, revived.ticket);
}

void Runner::on(event::Depends& depends, Now now, Effects& effects) {
    if (!depends.failed) return scheduler_.define_gate(depends.gate, std::move(depends.causes));
    std::deque<Leaver> leavers;
    doom(scheduler_.room().withdraw_all(scheduler_.room().gates().dependants(depends.gate)), *depends.failed,
         leavers);
    finish(std::move(leavers), now.wall, effects);
}

void Runner::on(const event::Cancel& cancel, Now now, Effects& effects) {
    // All leave before any has finished, so that they read as cancelled and not as having lost their cause.
    std::deque<Leaver> leavers;
    for (auto& [job, ticket] : scheduler_.room().withdraw_all(std::array{cancel.ids}))
        leavers.push_back({job, std::move(ticket), Result::cancelled});
    finish(std::move(leavers), now.wall, effects);
    for (auto attempt = active_.lower_bound(cancel.ids.first);
         attempt != active_.end() && attempt->first <= cancel.ids.last; ++attempt) {
        if (attempt->second.cancel >= cancel.request) continue;
        attempt->second.cancel = cancel.request;
        effects.changes.emplace_back(change::CancelRequested{attempt->first, cancel.request});
        order_cancel(attempt, effects);
    }
}

void Runner::on(const event::Hold& hold, Now, Effects& effects) {
    if (!scheduler_.room().set_held(hold.job, hold.held)) return;
    effects.changes.emplace_back(
        change::Held{{hold.job, scheduler_.room().jobs().find(hold.job)->attempts}, hold.held});
}

void Runner::on(const event::Freeze& freeze, Now, Effects& effects) {
    const auto attempt = active_.find(freeze.job);
    if (attempt != active_.end() && !attempt->second.ticket.on_cluster)
        order(order::Freeze{{freeze.job, attempt->second.ticket.attempts}, freeze.frozen}, effects);
}

void Runner::on(const event::Signal& signal, Now, Effects& effects) {
    const auto attempt = active_.find(signal.job);
    if (attempt == active_.end()) return;
    order(order::Signal{{signal.job, attempt->second.ticket.attempts}, signal.number, signal.main_only},
          attempt->second.ticket.on_cluster, effects);
}

void Runner::on(const event::Edited& edited, Now, Effects& effects) {
    if (scheduler_.room().withdraw(edited.job))
        return scheduler_.room().add({edited.job, edited.job}, edited.ticket);
    const auto found = active_.find(edited.job);
    if (found == active_.end()) return;
    ActiveAttempt& attempt = found->second;
    if (auto holdings = scheduler_.resized(edited.job, attempt.ticket, edited.ticket.demand))
        attempt.holdings = std::move(*holdings);
    attempt.ticket.demand = edited.ticket.demand;
    scheduler_.release(edited.job, attempt.ticket);
    scheduler_.occupy({edited.job, attempt.ticket, attempt.holdings});
    effects.changes.emplace_back(change::Resized{edited.job, attempt.holdings});
    order(order::Adjust{{edited.job, attempt.ticket.attempts}}, effects);
}

void Runner::on(event::QueuesSet& set, Now now, Effects& effects) {
    std::set<std::string> frozen;
    for (const auto& [name, queue] : set.queues) {
        if (queue.paused && queue.freeze) frozen.insert(name);
    }
    for (const auto& [job, attempt] : active_) {
        const bool is_frozen = frozen.contains(attempt.ticket.queue);
        if (is_frozen != frozen_queues_.contains(attempt.ticket.queue))
            on(event::Freeze{job, is_frozen}, now, effects);
    }
    frozen_queues_ = std::move(frozen);
    scheduler_.configure(std::move(set.queues));
}

void Runner::on(event::UsersSet& set, Now, Effects&) {
    scheduler_.set_users(set.most_running, std::move(set.full));
}

void Runner::on(event::ResourcesSet& set, Now, Effects&) {
    scheduler_.set_resources(std::move(set.resources));
}

}  // namespace cgjob
