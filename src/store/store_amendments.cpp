#include <algorithm>

#include "cgjob/core/retry.hpp"
#include "cgjob/store/lookups.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

// Editing jobs, and retrying them by hand.
namespace cgjob::store {

void Store::edit(JobId id, const JobGroup& group, const Amendment& amendment, WallTime now,
                 const Tell& tell) {
    const auto earlier = database_.value<SpecId>("SELECT spec FROM jobs WHERE id = ?", id).value();
    const auto reruns =
        amendment.new_rerunnable ? std::optional(group.options.rerunnable ? most_reruns : 0) : std::nullopt;
    database_.write(
        "UPDATE jobs SET spec = ?1, held = coalesce(?2, held), not_before = coalesce(?3, not_before),"
        " streak = iif(?3 ISNULL, streak, 0), gated = gated OR ?4, reruns_left = coalesce(?5, reruns_left) "
        "WHERE id = ?6",
        specs_.add(group.spec, group.options), amendment.held, amendment.not_before,
        amendment.new_dependencies, reruns, id);
    specs_.release(earlier);
    const Ticket ticket = ticket_of(id);
    const auto phase = database_.value<Phase>("SELECT phase FROM jobs WHERE id = ?", id).value();
    events_.add({.time = now,
                 .job = id,
                 .attempt = ticket.attempts,
                 .kind = EventKind::edited,
                 .state = state_of(phase)});
    tell(event::Edited{id, ticket});
    if (ticket.gate) tell(dependencies_of(*ticket.gate));
}

void Store::revive(JobId id, WallTime now) {
    const Result had = uncount(id);
    const auto attempts =
        database_.value<std::uint32_t>("SELECT attempts FROM jobs WHERE id = ?", id).value_or(0);
    // A job that only failed with its cause still has its own hold and start time to come.
    database_.write(
        "UPDATE jobs SET phase = ?, result = NULL, finished_at = NULL, detail = NULL, holdings = NULL, "
        "cancel = 0,"
        " gated = 1, retries_used = 0, streak = 0, reruns_left = ?, held = held AND ?3,"
        " not_before = iif(?3, not_before, NULL) WHERE id = ?",
        Phase::queued, spec_of(id)->options.rerunnable ? most_reruns : 0, had == Result::dependency_failed,
        id);
    events_.add({.time = now,
                 .job = id,
                 .attempt = attempts,
                 .kind = EventKind::queued,
                 .state = JobState::queued,
                 .result = had});
}

std::uint64_t Store::retry(const IdSet& ids, WallTime now, const Tell& tell) {
    IdSet revived;
    SingletonRivals rivals(*this);
    const auto try_to_revive = [&](JobId id) {
        if (rivals.of(id)) return;
        revive(id, now);
        revived.insert(id);
    };
    for (const IdRange range : ids.ranges()) {
        for (JobId id = range.first; id <= range.last; ++id) try_to_revive(id);
    }
    if (revived.empty()) return 0;

    std::vector<std::pair<JobId, SpecId>> dependants;
    for (auto rows = database_.query(
             "SELECT jobs.id, spec FROM jobs JOIN specs ON specs.id = spec"
             " WHERE jobs.id > ? AND result = ? AND NOT stdin_passed AND environment != 0 ORDER BY jobs.id",
             ids.front().id, Result::dependency_failed);
         rows.next();) {
        const auto id = rows.get<JobId>();
        dependants.emplace_back(id, rows.get<SpecId>());
    }
    // A job depends only on earlier ones, so one pass in order reaches the end of every chain.
    std::map<SpecId, bool> has_new_hope;
    for (const auto& [id, spec] : dependants) {
        const auto [verdict, is_new] = has_new_hope.try_emplace(spec, false);
        if (is_new) {
            const auto causes = specs_.resolve_bare(spec)->options.after_ok.ids;
            verdict->second =
                std::any_of(causes.begin(), causes.end(),
                            [&](IdRange range) {
                                return revived.next_from(range.first).value_or(max_job_id) <= range.last;
                            }) &&
                !dependencies_of(GateId{spec.value}).failed;
        }
        if (verdict->second) try_to_revive(id);
    }
    tell_revived(revived, tell);
    return revived.size();
}

}  // namespace cgjob::store
