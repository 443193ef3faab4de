#include "cgjob/core/turns.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace cgjob {

void Turns::served(const Ticket& ticket) {
    served_[{ticket.queue, ticket.uid}] = served_[{"", ticket.uid}] = ++count_;
}

std::uint64_t Turns::last_served(const std::string& queue, std::uint32_t uid) const {
    const auto found = served_.find({queue, uid});
    return found != served_.end() ? found->second : 0;
}

void Turns::sort(std::vector<Rank>& jobs, const RangeMap<Ticket>& tickets) const {
    const auto differ = [&](Rank one, Rank other) {
        return tickets.find(one.id)->uid != tickets.find(other.id)->uid;
    };
    if (std::adjacent_find(jobs.begin(), jobs.end(), differ) == jobs.end()) return;

    // Users who were never served come in the order of their first waiting jobs.
    std::map<std::uint32_t, JobId> first_job;
    std::map<std::string, std::set<std::uint64_t>> lines;
    for (const Rank job : jobs) {
        const Ticket& ticket = *tickets.find(job.id);
        JobId& first = first_job.try_emplace(ticket.uid, job.id).first->second;
        first = std::min(first, job.id);
        lines[ticket.queue].insert(last_served(ticket.queue, ticket.uid));
    }
    std::set<std::tuple<std::ptrdiff_t, std::uint64_t, JobId, Rank>> order;
    for (const Rank job : jobs) {
        const Ticket& ticket = *tickets.find(job.id);
        const auto& line = lines[ticket.queue];
        order.emplace(std::distance(line.begin(), line.find(last_served(ticket.queue, ticket.uid))),
                      last_served("", ticket.uid), first_job[ticket.uid], job);
    }
    std::transform(order.begin(), order.end(), jobs.begin(),
                   [](const auto& key) { return std::get<Rank>(key); });
}

}  // namespace cgjob
