#include "cgjob/cli/state_change.hpp"

#include "cgjob/cli/selection.hpp"
#include "cgjob/core/selector.hpp"

namespace cgjob::cli {
namespace {

OptionTexts in_state(OptionTexts selector, JobState state) {
    selector["state"] = {std::string(name_of(state))};
    return selector;
}

}  // namespace

StateChange::StateChange(Client& client, const OptionTexts& selector, JobState from)
    : client_(client), from_(from) {
    const auto states = must(resolve_selector(selector)).states;
    if (states.empty() || states.contains(from)) watcher_.emplace(client, in_state(selector, from));
}

void StateChange::await() {
    if (!watcher_) return;
    for (IdSet pending = watcher_->selected(); !pending.empty();) {
        const Progress progress = watcher_->next();
        for (const JobEvent& event : progress.events) {
            if (event.state != from_) pending.erase({event.job, event.job});
        }
        for (const IdRange range : progress.finished) pending.erase(range);
        if (progress.events_missed && !pending.empty())
            pending = Watcher(client_, in_state(selector_of(pending.ranges()), from_)).selected();
    }
    watcher_->release();
}

}  // namespace cgjob::cli
