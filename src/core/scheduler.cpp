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

std::optional<Scheduler::Placement> Scheduler::take_next() {
    std::optional<Ledger> with_room_kept;
    Occupancy earlier;  // the running jobs that rank before the head in hand
    auto next_running = running_.begin();
    for (const Rank head : room_.heads()) {
        const Ticket& ticket = *room_.jobs().find(head.id);
        const QueueSettings& queue = settings(ticket.queue);
        if (is_paused(ticket) || under_pressure(queue)) continue;
        const Ledger& ledger = with_room_kept ? *with_room_kept : occupancy_.ledger();
        if (auto holdings = occupancy_.has_slot(ticket, queue.slots) ? ledger.fit(resources_, ticket.demand)
                                                                     : std::nullopt) {
            Placement placement{head.id, room_.withdraw(head.id).value(), std::move(*holdings)};
            // Its dependencies have been met, whatever becomes of them later.
            placement.ticket.gate.reset();
            occupy(placement);
            return placement;
        }
        if (ticket.demand.empty()) continue;
        for (; next_running != running_.end() && next_running->first < head; ++next_running) {
            earlier.add(next_running->second.ticket, next_running->second.holdings);
        }
        if (earlier.has_slot(ticket, queue.slots) && earlier.ledger().fit(resources_, ticket.demand)) {
            if (!with_room_kept) with_room_kept = occupancy_.ledger();
            with_room_kept->add(with_room_kept->choose(resources_, ticket.demand, &earlier.ledger()).value());
        }
    }
    return std::nullopt;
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
        return !is_paused(ticket) && queue.slots > 0 && Ledger().fit(resources_, ticket.demand);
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
