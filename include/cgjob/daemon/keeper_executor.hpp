#pragma once

#include "cgjob/core/runner.hpp"
#include "cgjob/daemon/executor.hpp"
#include "cgjob/daemon/keeper_link.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::daemon {

// Runs attempts on this machine: adds to each order what the keeper needs from the store.
class KeeperExecutor final : public Executor {
public:
    // `shared` is whether the runner serves several users.
    KeeperExecutor(const Runner& runner, store::Store& store, KeeperLink& keeper, bool shared)
        : runner_(runner), store_(store), keeper_(keeper), shared_(shared) {}

    void carry_out(const Order& order) override;
    void flush() override { keeper_.flush(); }

private:
    Launch launch_for(AttemptId id, const Ticket& ticket, const Holdings& holdings);

    const Runner& runner_;
    store::Store& store_;
    KeeperLink& keeper_;
    bool shared_;
};

}  // namespace cgjob::daemon
