#pragma once

#include <functional>
#include <map>

#include "cgjob/core/runner.hpp"
#include "cgjob/daemon/agent_link.hpp"
#include "cgjob/daemon/cluster_output.hpp"
#include "cgjob/daemon/executor.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::daemon {

// Runs attempts on Slurm: joins each user's Desk to the store and to that user's agents. With no cluster job
// outstanding it has no timer and no process.
class ClusterExecutor final : public Executor {
public:
    struct Hooks {
        store::Store::Tell tell;
        std::function<void(JobId)> output_grew;
        std::function<bool(std::uint32_t uid)> has_room;  // for more output
    };

    ClusterExecutor(sys::EventLoop& loop, const Runner& runner, store::Store& store, KeeperLink& keeper,
                    int output_directory, bool shared, Hooks hooks);

    void carry_out(const Order& order) override;
    void flush() override;

    // Forgets all, and takes up what the store has. The runner must have done the same.
    void load();
    // Ends the agents. The jobs run on.
    void let_go();

    // Takes the agents' answers and does what is due. True if a commit and a flush must follow.
    bool work();
    // Of an attempt under way.
    [[nodiscard]] slurm::Desk::Status status(JobId job) const;

private:
    struct Owner {
        slurm::Desk desk;
        slurm::Steps steps;
        std::map<slurm::Lane, AgentLink> agents;
        bool has_news = true;
        std::optional<MonoTime> due;
    };

    Owner& owner(std::uint32_t uid);
    void start(AttemptId id, const ActiveAttempt& attempt);
    void stop(const order::Stop& order, const ActiveAttempt& attempt);
    void work_for(std::uint32_t uid, Owner& owner);
    void keep(slurm::Record& record);
    void wake();

    sys::EventLoop& loop_;
    const Runner& runner_;
    store::Store& store_;
    KeeperLink& keeper_;
    bool shared_;
    Hooks hooks_;
    ClusterOutput output_;
    sys::Timer timer_;
    std::map<std::uint32_t, Owner> owners_;
};

}  // namespace cgjob::daemon
