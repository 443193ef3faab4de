#include "cgjob/core/scheduler.hpp"

#include <algorithm>

namespace cgjob {

void Scheduler::configure(const Queues& queues) {
    for (auto& [name, queue] : queues_) queue.named = false;
    for (const auto& [name, settings] : queues) {
        Queue& queue = queues_[name];
        queue.settings = settings;
        queue.named = true;
    }
}

Expected<> Scheduler::check_queue(std::string_view name) const {
    if (const auto found = queues_.find(name); found != queues_.end() && found->second.named) return {};
    std::vector<std::string_view> names;
    for (const auto& [known, queue] : queues_) {
        if (queue.named) names.push_back(known);
    }
    return refusal(Errc::no_such_queue,
                   "there is no queue \"{}\", only: {}. `cgjob queue set NAME --slots N` makes one", name,
                   fmt::join(names, ", "));
}

void Scheduler::enqueue(IdRange ids, const Ticket& ticket) {
    queues_[ticket.queue].waiting.insert(ids, ticket);
}

std::optional<Ticket> Scheduler::withdraw(JobId id) {
    for (auto& [name, queue] : queues_) {
        if (auto ticket = queue.waiting.take(id)) return ticket;
    }
    return std::nullopt;
}

bool Scheduler::is_waiting(JobId id) const {
    return std::any_of(queues_.begin(), queues_.end(),
                       [&](const auto& entry) { return entry.second.waiting.contains(id); });
}

std::optional<Scheduler::Pick> Scheduler::take_next() {
    for (auto& [name, queue] : queues_) {
        if (queue.waiting.empty() || queue.running >= queue.settings.slots) continue;
        Pick pick = queue.waiting.front();
        queue.waiting.erase({pick.id, pick.id});
        ++queue.running;
        return pick;
    }
    return std::nullopt;
}

void Scheduler::occupy(const Ticket& ticket) {
    ++queues_[ticket.queue].running;
}

void Scheduler::release(const Ticket& ticket) {
    --queues_.at(ticket.queue).running;
}

std::uint64_t Scheduler::waiting() const {
    std::uint64_t count = 0;
    for (const auto& [name, queue] : queues_) count += queue.waiting.size();
    return count;
}

std::vector<QueueLoad> Scheduler::loads() const {
    std::vector<QueueLoad> loads;
    for (const auto& [name, queue] : queues_) {
        if (queue.named || queue.running > 0 || !queue.waiting.empty()) {
            loads.push_back({name, queue.settings.slots, queue.running, queue.waiting.size()});
        }
    }
    return loads;
}

}  // namespace cgjob
