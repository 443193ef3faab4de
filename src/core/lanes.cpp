#include "cgjob/core/lanes.hpp"

#include <algorithm>

namespace cgjob {

void Lanes::insert(IdRange ids, const Ticket& ticket) {
    change(ticket, [&](IdSet& ready) { ready.insert(ids); });
}

void Lanes::erase(IdRange ids, const Ticket& ticket) {
    change(ticket, [&](IdSet& ready) { ready.erase(ids); });
}

std::pair<Lanes::GroupKey, Lanes::LaneKey> Lanes::keys_of(const Ticket& ticket) {
    const bool capped = ticket.batch && ticket.batch->slots > 0;
    std::vector<std::string> names;
    names.reserve(ticket.demand.size());
    for (const Need& need : ticket.demand) names.push_back(need.resource);
    return {{ticket.queue, std::move(names), capped, ticket.is_on_idle, ticket.uid},
            {ticket.demand, capped ? ticket.batch->ids.first : JobId{}}};
}

const IdSet& Lanes::peers_of(const Ticket& ready) const {
    const auto [group, lane] = keys_of(ready);
    return groups_.at(group).lanes.at(lane).at(ready.priority);
}

void Lanes::change(const Ticket& ticket, const std::function<void(IdSet&)>& how) {
    auto [group_key, lane_key] = keys_of(ticket);
    const auto group = groups_.try_emplace(std::move(group_key)).first;
    auto& [lanes, heads] = group->second;
    const auto entry = lanes.try_emplace(std::move(lane_key)).first;
    Lane& lane = entry->second;
    const auto head = [&] { return Rank{lane.begin()->first, lane.begin()->second.front().id}; };

    if (!lane.empty()) heads.erase(head());
    IdSet& ready = lane[ticket.priority];
    how(ready);
    if (ready.empty()) lane.erase(ticket.priority);
    if (!lane.empty()) {
        heads.insert(head());
        return;
    }
    lanes.erase(entry);
    if (lanes.empty()) groups_.erase(group);
}

std::vector<Rank> Lanes::heads() const {
    std::vector<Rank> all;
    for (const auto& [key, group] : groups_) {
        // Batches that are at their caps must not hide one that is not.
        const std::size_t most = std::get<2>(key) ? 32 * depth : depth;
        std::copy_n(group.heads.begin(), std::min(group.heads.size(), most), std::back_inserter(all));
    }
    std::sort(all.begin(), all.end());
    return all;
}

}  // namespace cgjob
