#include "cgjob/core/waiting_room.hpp"

namespace cgjob {

bool WaitingRoom::is_ready(const Ticket& ticket) const {
    return !ticket.held && !ticket.not_before && (!ticket.gate || gates_.is_open(*ticket.gate));
}

void WaitingRoom::place(IdRange ids, const Ticket& ticket) {
    if (is_ready(ticket)) {
        lanes_.insert(ids, ticket);
    } else {
        lanes_.erase(ids, ticket);
    }
}

void WaitingRoom::add(IdRange ids, const Ticket& ticket) {
    jobs_.insert(ids, ticket);
    by_queue_[ticket.queue] += ids.size();
    by_user_[ticket.uid].jobs += ids.size();
    by_user_[ticket.uid].passed_inputs += ticket.stdin_passed ? 1 : 0;
    newest_ = std::max(newest_, ids.last);
    if (ticket.not_before) early_[*ticket.not_before].insert(ids);
    if (ticket.gate) gates_.attach(*ticket.gate, ids);
    if (is_ready(ticket)) lanes_.insert(ids, ticket);
}

std::optional<Ticket> WaitingRoom::withdraw(JobId id) {
    auto ticket = jobs_.take(id);
    if (!ticket) return ticket;
    --by_queue_[ticket->queue];
    --by_user_[ticket->uid].jobs;
    by_user_[ticket->uid].passed_inputs -= ticket->stdin_passed ? 1 : 0;
    lanes_.erase({id, id}, *ticket);
    if (ticket->gate) gates_.detach(*ticket->gate, id);
    if (ticket->not_before) {
        IdSet& same_time = early_.at(*ticket->not_before);
        same_time.take(id);
        if (same_time.empty()) early_.erase(*ticket->not_before);
    }
    return ticket;
}

std::vector<WaitingRoom::Entry> WaitingRoom::withdraw_all(std::span<const IdRange> ranges) {
    std::vector<Entry> withdrawn;
    for (const IdRange range : ranges) {
        for (const IdRange run : jobs_.ranges(range)) {
            for (JobId id = run.first; id <= run.last; ++id) withdrawn.push_back({id, withdraw(id).value()});
        }
    }
    return withdrawn;
}

bool WaitingRoom::set_held(JobId id, bool held) {
    const Ticket* found = jobs_.find(id);
    if (found == nullptr || found->held == held) return false;
    Ticket ticket = *found;
    ticket.held = held;
    jobs_.insert(id, ticket);
    place({id, id}, ticket);
    return true;
}

void WaitingRoom::advance(WallTime now) {
    now_ = now;
    for (; !early_.empty() && early_.begin()->first <= now; early_.erase(early_.begin())) {
        for (const IdRange due : early_.begin()->second.ranges()) {
            for (const IdRange run : jobs_.ranges(due)) {
                Ticket ticket = *jobs_.find(run.first);
                ticket.not_before.reset();
                jobs_.insert(run, ticket);
                place(run, ticket);
            }
        }
    }
}

std::optional<WallTime> WaitingRoom::next_start_time() const {
    return early_.empty() ? std::nullopt : std::optional(early_.begin()->first);
}

bool WaitingRoom::has_job_due_soon() const {
    return std::any_of(early_.begin(), early_.end(), [&](const auto& entry) {
        const Ticket& ticket = *jobs_.find(entry.second.front().id);
        return !ticket.held && (ticket.retry.streak > 0 ? ticket.retry.allowed != endless_retries
                                                        : entry.first <= now_ + 1min);
    });
}

void WaitingRoom::reconsider(GateId gate) {
    for (const IdRange dependants : gates_.dependants(gate)) {
        for (const IdRange run : jobs_.ranges(dependants)) place(run, *jobs_.find(run.first));
    }
}

void WaitingRoom::define_gate(GateId gate, Causes causes, std::uint64_t unfinished) {
    gates_.define(gate, std::move(causes), unfinished);
    if (unfinished == 0) reconsider(gate);
}

std::vector<WaitingRoom::Entry> WaitingRoom::cause_finished(JobId cause, bool succeeded) {
    const auto [opened, failed] = gates_.finished(cause, succeeded);
    for (const GateId gate : opened) reconsider(gate);
    std::vector<IdRange> doomed;
    for (const GateId gate : failed) {
        const auto dependants = gates_.dependants(gate);
        doomed.insert(doomed.end(), dependants.begin(), dependants.end());
    }
    return withdraw_all(doomed);
}

void WaitingRoom::cause_revived(JobId cause) {
    for (const GateId gate : gates_.revived(cause)) reconsider(gate);
}

std::uint64_t WaitingRoom::in_queue(const std::string& queue) const {
    const auto found = by_queue_.find(queue);
    return found != by_queue_.end() ? found->second : 0;
}

}  // namespace cgjob
