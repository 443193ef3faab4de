#pragma once

#include <set>

#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// The selected local jobs that are in one of some states now, followed until each has left those or ended its
// attempt. The client must have been told to follow.
class StateChange {
public:
    StateChange(Client& client, const OptionTexts& selector, std::set<JobState> from);

    void await();

private:
    Client& client_;
    std::set<JobState> from_;
    std::optional<Watcher> watcher_;  // none if the selector rules the states out
};

}  // namespace cgjob::cli
