#include "cgjob/core/relay.hpp"

#include <algorithm>

namespace cgjob {
namespace {

constexpr std::uint32_t least_streak = 8;
constexpr std::uint32_t least_depth = 2;
constexpr std::uint32_t most_depth = 128;
// Ends are heard of in bunches, so a shorter time says nothing about their pace.
constexpr Duration least_measured = 2ms;

}  // namespace

void Relay::job_ended(const std::string& queue, MonoTime now) {
    Pace& pace = paces_[queue];
    if (pace.streak == 0) pace.measured_at = now;
    ++pace.ends;
    pace.streak = std::min(pace.streak + 1, least_streak);
    pace.last_end = now;
}

// Enough to last for `patience`, or for two turns where a slow disk makes those longer.
void Relay::choose_depth(Pace& pace, MonoTime now) {
    if (pace.ends > 0 && now - pace.measured_at >= least_measured) {
        const Duration measured = now - std::exchange(pace.measured_at, now);
        pace.gap = std::max<Duration>(measured / std::exchange(pace.ends, 0), 1us);
    }
    if (pace.taken == 0 && pace.depth > 0) return;
    const auto lasting = static_cast<std::uint32_t>(patience / pace.gap);
    pace.depth = std::min(std::max({lasting, 2 * pace.taken + least_depth, pace.depth * 7 / 8}), most_depth);
    pace.taken = 0;
}

Duration Relay::time_in_hand() const {
    Duration least = patience;
    for (const auto& [queue, pace] : paces_) {
        if (!pace.offered.empty()) least = std::min(least, pace.gap * std::ssize(pace.offered));
    }
    return least;
}

void Relay::advance(Scheduler& scheduler, KeeperId keeper, MonoTime now, Effects& effects) {
    offered_.keeper = keeper;
    for (auto entry = paces_.begin(); entry != paces_.end() && !recalling_;) {
        auto& [queue, pace] = *entry;
        const bool has_slowed = now - pace.last_end >= patience;
        if (has_slowed && pace.offered.empty()) {
            entry = paces_.erase(entry);
            continue;
        }
        ++entry;
        if (pace.streak < least_streak) continue;
        choose_depth(pace, now);
        const auto next = scheduler.succession(queue, std::max<std::size_t>(pace.depth, pace.offered.size()));
        const bool stands =
            pace.offered.empty() ||
            (!has_slowed && next.slots == pace.slots && next.jobs.size() >= pace.offered.size() &&
             std::equal(pace.offered.begin(), pace.offered.end(), next.jobs.begin()));
        if (stands) {
            offer(next, pace, scheduler, effects);
        } else {
            recall(effects);
        }
    }
    store(effects);
}

void Relay::offer(const Scheduler::Succession& next, Pace& pace, Scheduler& scheduler, Effects& effects) {
    for (const JobId job : std::span(next.jobs).subspan(pace.offered.size())) {
        const Ticket& ticket = *scheduler.room().jobs().find(job);
        if (pace.offered.empty()) scheduler.lend(ticket, next.slots);
        pace.offered.push_back(job);
        pace.slots = next.slots;
        offered_.jobs.insert(job);
        stored_ = false;
        effects.orders.emplace_back(order::Offer{{job, ticket.attempts + 1}, next.slots});
    }
}

void Relay::store(Effects& effects) {
    if (!std::exchange(stored_, true)) effects.changes.emplace_back(offered_);
}

void Relay::recall(Effects& effects) {
    if (!offered_.jobs.empty() && !std::exchange(recalling_, true))
        effects.orders.emplace_back(order::Recall{});
    store(effects);
}

bool Relay::take(Scheduler& scheduler, JobId job) {
    if (!offered_.jobs.take(job)) return false;
    stored_ = false;
    const std::string& queue = scheduler.room().jobs().find(job)->queue;
    Pace& pace = paces_[queue];
    ++pace.taken;
    std::erase(pace.offered, job);
    if (pace.offered.empty()) scheduler.reclaim(queue);
    return true;
}

void Relay::clear(Scheduler& scheduler, Effects& effects) {
    for (auto& [queue, pace] : paces_) {
        pace.offered.clear();
        scheduler.reclaim(queue);
    }
    stored_ = stored_ && offered_.jobs.empty();
    offered_.jobs = {};
    recalling_ = false;
    store(effects);
}

void Relay::recover(const change::Offered& stored) {
    offered_ = stored;
}

}  // namespace cgjob
