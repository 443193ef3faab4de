#pragma once

#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// The selected jobs that are in a state now, to be followed until each has left it.
// The client must have been told to follow.
class StateChange {
public:
    StateChange(Client& client, const OptionTexts& selector, JobState from);

    [[nodiscard]] std::uint64_t size() const { return watcher_ ? watcher_->selected().size() : 0; }
    void await();

private:
    Client& client_;
    JobState from_;
    std::optional<Watcher> watcher_;  // none if the selector rules the state out
};

}  // namespace cgjob::cli
