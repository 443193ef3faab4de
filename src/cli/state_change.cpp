#include "cgjob/cli/state_change.hpp"

#include "cgjob/cli/selection.hpp"
#include "cgjob/core/selector.hpp"

namespace cgjob::cli {
namespace {

OptionTexts in_states(OptionTexts selector, const std::set<JobState>& states) {
    selector["state"].clear();
    for (const JobState state : states) selector["state"].emplace_back(name_of(state));
    return selector;
}

// Jobs on a cluster are never frozen.
IdSet local_jobs(Client& client, IdSet ids) {
    if (ids.empty()) return ids;
    for_each_page(client, selector_of(ids.ranges()), [&](const std::vector<JobRecord>& page) {
        for (const JobRecord& job : page) {
            if (job.slurm_id) ids.take(job.id);
        }
    });
    return ids;
}

}  // namespace

StateChange::StateChange(Client& client, const OptionTexts& selector, std::set<JobState> from)
    : client_(client), from_(std::move(from)) {
    const auto allowed = must(resolve_selector(selector)).states;
    std::erase_if(from_, [&](JobState state) { return !allowed.empty() && !allowed.contains(state); });
    if (!from_.empty()) watcher_.emplace(client, in_states(selector, from_));
}

void StateChange::await() {
    if (!watcher_) return;
    for (IdSet pending = local_jobs(client_, watcher_->selected()); !pending.empty();) {
        const Progress progress = watcher_->next();
        for (const JobEvent& event : progress.events) {
            if (!from_.contains(event.state) || event.kind == EventKind::queued)
                pending.erase({event.job, event.job});
        }
        for (const IdRange range : progress.finished) pending.erase(range);
        if (progress.events_missed && !pending.empty())
            pending = Watcher(client_, in_states(selector_of(pending.ranges()), from_)).selected();
    }
    watcher_->release();
}

}  // namespace cgjob::cli
