#include <fmt/chrono.h>

#include <algorithm>

#include "cgjob/core/scheduler.hpp"

// Why a job waits, in words.
namespace cgjob {
namespace {

constexpr std::size_t most_jobs_named = 4;

// "job 12", "jobs 12 and 15", "jobs 1, 2, 3, 4 and 96 more".
std::string name_jobs(std::vector<JobId> some, std::uint64_t all) {
    std::sort(some.begin(), some.end());
    some.resize(std::min(some.size(), most_jobs_named));
    if (some.empty()) return "other jobs";
    if (all == 1) return fmt::format("job {}", some.front());
    if (all > some.size())
        return fmt::format("jobs {} and {} more", fmt::join(some, ", "), all - some.size());
    return fmt::format("jobs {} and {}", fmt::join(some.begin(), some.end() - 1, ", "), some.back());
}

std::string name_needs(const Demand& demand) {
    std::vector<std::string> words;
    words.reserve(demand.size());
    for (const Need& need : demand) words.push_back(to_string(need));
    return fmt::format("needs {}", fmt::join(words, " and "));
}

std::string name_time(WallTime time) {
    return fmt::format("{:%F %T} UTC", fmt::gmtime(static_cast<std::time_t>(time.time_since_epoch() / 1s)));
}

}  // namespace

std::string Scheduler::explain_dependency(GateId gate) const {
    const IdSet& causes = room_.gates().causes(gate).all;
    std::vector<JobId> unfinished;
    for (const auto& [rank, placement] : running_) {
        if (causes.contains(rank.id)) unfinished.push_back(rank.id);
    }
    // Stepping through both sets in turn passes over all that is in only one.
    for (auto id = causes.next_from(JobId{}); id && unfinished.size() < most_jobs_named;) {
        const auto queued = room_.jobs().next_from(*id);
        if (queued == id) unfinished.push_back(*id);
        id = queued ? causes.next_from(*queued + (queued == id ? 1 : 0)) : std::nullopt;
    }
    return "waits for " + name_jobs(unfinished, room_.gates().unfinished(gate));
}

std::optional<std::string> Scheduler::explain_shortage(const Demand& demand) const {
    if (const auto possible = check_demand(resources_, demand); !possible) return possible.error().message;
    Demand lacking;
    std::copy_if(demand.begin(), demand.end(), std::back_inserter(lacking),
                 [&](const Need& need) { return !occupancy_.ledger().fit(resources_, {need}); });
    if (lacking.empty()) return std::nullopt;
    const auto is_lacking = [&](const Holding& holding) {
        return std::any_of(lacking.begin(), lacking.end(),
                           [&](const Need& need) { return need.resource == holding.resource; });
    };
    std::vector<JobId> holders;
    for (const auto& [rank, placement] : running_) {
        if (std::any_of(placement.holdings.begin(), placement.holdings.end(), is_lacking))
            holders.push_back(rank.id);
    }
    return fmt::format("{}; held by {}", name_needs(lacking), name_jobs(holders, holders.size()));
}

Explanation Scheduler::explain(JobId id, bool disk_low) const {
    const Ticket& ticket = *room_.jobs().find(id);
    const QueueSettings& queue = settings(ticket.queue);
    if (ticket.held) return {Reason::held, fmt::format("is held; `cgjob release {}` lets it start", id)};
    if (ticket.gate && !room_.gates().is_open(*ticket.gate))
        return {Reason::dependency, explain_dependency(*ticket.gate)};
    if (ticket.not_before && ticket.retry.streak > 0) {
        return {Reason::backoff, fmt::format("attempt {} failed; the next is at {}", ticket.attempts,
                                             name_time(*ticket.not_before))};
    }
    if (ticket.not_before) return {Reason::start_time, "starts at " + name_time(*ticket.not_before)};
    if (is_paused(ticket)) return {Reason::queue_paused, fmt::format("the queue {} is paused", ticket.queue)};
    if (disk_low) return {Reason::disk, "the runner's disk is nearly full"};
    if (is_full(ticket.uid))
        return {Reason::disk, "its user has stored all that one may; `cgjob clean` makes room"};
    if (under_pressure(queue)) {
        const bool cpu = pressure_.cpu > queue.most_pressure.cpu;
        return {Reason::pressure, fmt::format("{} pressure is {}%, above the queue's {}%",
                                              cpu ? "CPU" : "memory", cpu ? pressure_.cpu : pressure_.memory,
                                              cpu ? queue.most_pressure.cpu : queue.most_pressure.memory)};
    }
    if (auto shortage = explain_shortage(ticket.demand)) return {Reason::resources, std::move(*shortage)};
    if (occupancy_.batch_is_full(ticket))
        return {Reason::slots, fmt::format("its batch runs {} at a time", ticket.batch->slots)};
    if (user_is_at_limit(occupancy_, ticket.uid))
        return {Reason::slots, fmt::format("a user may run {} at a time", *most_running_)};
    if (!ticket.demand.empty() && has_slot(occupancy_, ticket)) {
        return {Reason::resources, name_needs(ticket.demand) + "; that is kept for an earlier job"};
    }
    return {Reason::slots, fmt::format("needs a slot; the queue {} has {}, with {} in use", ticket.queue,
                                       queue.slots, occupancy_.in_queue(ticket.queue))};
}

}  // namespace cgjob
