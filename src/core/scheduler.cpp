#include "cgjob/core/scheduler.hpp"

#include <algorithm>
#include <set>

namespace cgjob {

Expected<> Scheduler::check_queue(std::string_view name) const {
    if (queues_.contains(name)) return {};
    std::vector<std::string_view> names;
    for (const auto& [known, queue] : queues_) names.push_back(known);
    return refusal(Errc::no_such_queue,
                   "there is no queue \"{:.255}\", only: {}. `cgjob queue set NAME --slots N` makes one",
                   name, fmt::join(names, ", "));
}

const QueueSettings& Scheduler::settings(std::string_view queue) const {
    static const QueueSettings unnamed{.slots = 1};
    const auto found = queues_.find(queue);
    return found != queues_.end() ? found->second : unnamed;
}

void Scheduler::define_gate(GateId gate, Causes causes) {
    if (!room_.gates().lacks_definition(gate)) return;
    std::uint64_t unfinished = 0;
    for (const IdRange range : causes.all.ranges()) {
        for (const IdRange run : room_.jobs().ranges(range)) unfinished += run.size();
        for (const IdRange run : running_ids_.ranges(range)) unfinished += run.size();
    }
    room_.define_gate(gate, std::move(causes), unfinished);
}

// A queue that its last job has paused must still get to report that.
bool Scheduler::is_paused(const Ticket& ticket) const {
    return settings(ticket.queue).paused && !ticket.is_on_idle;
}

bool Scheduler::under_pressure(const QueueSettings& queue) const {
    return pressure_.cpu > queue.most_pressure.cpu || pressure_.memory > queue.most_pressure.memory;
}

void Scheduler::set_users(std::optional<std::uint32_t> most_running, std::set<std::uint32_t> full) {
    most_running_ = most_running;
    full_users_ = std::move(full);
}

bool Scheduler::user_is_at_limit(const Occupancy& occupancy, std::uint32_t uid) const {
    return uid != 0 && most_running_ && occupancy.of_user(uid) + lent_to(uid) >= *most_running_;
}

bool Scheduler::has_slot(const Occupancy& occupancy, const Ticket& ticket) const {
    return occupancy.in_queue(ticket.queue) < settings(ticket.queue).slots &&
           !occupancy.batch_is_full(ticket) && !user_is_at_limit(occupancy, ticket.uid);
}

std::optional<Scheduler::Placement> Scheduler::take_next() {
    std::vector<Rank> heads = room_.heads();
    std::erase_if(heads, [&](Rank head) {
        const Ticket& ticket = *room_.jobs().find(head.id);
        return is_paused(ticket) || under_pressure(settings(ticket.queue)) || is_full(ticket.uid);
    });
    claims_.keep_only(heads);
    turns_.sort(heads, room_.jobs());
    for (const Rank head : heads) {
        const Ticket& ticket = *room_.jobs().find(head.id);
        const Ledger ledger =
            ticket.demand.empty() ? Ledger() : claims_.binding(occupancy_.ledger(), ticket.uid, head);
        auto holdings = !is_lent(ticket.queue) && has_slot(occupancy_, ticket)
                            ? ledger.fit(resources_, ticket.demand)
                            : std::nullopt;
        if (!holdings) {
            if (!ticket.demand.empty()) reconsider_claim(head, ticket, ledger);
            continue;
        }
        claims_.met(ticket.uid, head);
        return take(head.id, std::move(*holdings));
    }
    return std::nullopt;
}

Scheduler::Placement Scheduler::take(JobId id, Holdings holdings) {
    Placement placement{id, room_.withdraw(id).value(), std::move(holdings), room_.newest()};
    turns_.served(placement.ticket);
    // Its dependencies have been met, whatever becomes of them later.
    placement.ticket.gate.reset();
    occupy(placement);
    return placement;
}

void Scheduler::reconsider_claim(Rank head, const Ticket& ticket, const Ledger& ledger) {
    Occupancy earlier;
    for (const auto& [rank, job] : running_) {
        if (job.ticket.uid == ticket.uid ? rank < head : std::max(job.id, job.newest_at_start) < head.id)
            earlier.add(job.ticket, job.holdings);
    }
    if (has_slot(earlier, ticket) && earlier.ledger().fit(resources_, ticket.demand)) {
        claims_.set(ticket.uid, head, ledger.choose(resources_, ticket.demand, &earlier.ledger()).value());
    } else {
        claims_.drop(ticket.uid, head);
    }
}

void Scheduler::occupy(const Placement& placement) {
    occupancy_.add(placement.ticket, placement.holdings);
    running_.emplace(Rank{placement.ticket.priority, placement.id}, placement);
    running_ids_.insert(placement.id);
}

void Scheduler::release(JobId id, const Ticket& ticket) {
    const auto placement = running_.extract(Rank{ticket.priority, id});
    occupancy_.remove(placement.mapped().ticket, placement.mapped().holdings);
    running_ids_.take(id);
}

Expected<Holdings> Scheduler::resized(JobId id, const Ticket& ticket, const Demand& demand) const {
    const auto is_memory = [](const auto& part) { return part.resource == memory_resource; };
    Holdings holdings = running_.at({ticket.priority, id}).holdings;
    const auto held = std::find_if(holdings.begin(), holdings.end(), is_memory);
    const std::uint64_t before = held != holdings.end() ? held->shares : 0;
    std::erase_if(holdings, is_memory);
    const auto need = std::find_if(demand.begin(), demand.end(), is_memory);
    if (need == demand.end()) return holdings;
    if (need->count > before &&
        !occupancy_.ledger().fit(resources_, {{need->resource, need->count - before}})) {
        return refusal(Errc::wrong_state, "memory: other running jobs leave no room for {}",
                       to_string(*need));
    }
    holdings.push_back({need->resource, "", need->count});
    return holdings;
}

bool Scheduler::has_startable_job() const {
    const auto heads = room_.heads();
    return std::any_of(heads.begin(), heads.end(), [&](Rank head) {
        const Ticket& ticket = *room_.jobs().find(head.id);
        const QueueSettings& queue = settings(ticket.queue);
        return !ticket.on_cluster && !is_paused(ticket) && !is_full(ticket.uid) && queue.slots > 0 &&
               Ledger().fit(resources_, ticket.demand);
    });
}

bool Scheduler::is_idle(const std::string& queue) const {
    return room_.in_queue(queue) == 0 && occupancy_.in_queue(queue) == 0;
}

bool Scheduler::needs_pressure() const {
    return std::any_of(queues_.begin(), queues_.end(), [&](const auto& queue) {
        return queue.second.heeds_pressure() && room_.in_queue(queue.first) > 0;
    });
}

std::vector<QueueLoad> Scheduler::loads() const {
    std::set<std::string> names;
    for (const auto& [name, queue] : queues_) names.insert(name);
    for (const auto& [rank, placement] : running_) names.insert(placement.ticket.queue);
    for (const auto& [name, count] : room_.by_queue()) {
        if (count > 0) names.insert(name);
    }
    std::vector<QueueLoad> loads;
    loads.reserve(names.size());
    for (const auto& name : names) {
        loads.push_back({name, settings(name).slots, occupancy_.in_queue(name), room_.in_queue(name),
                         settings(name).paused});
    }
    return loads;
}

}  // namespace cgjob
