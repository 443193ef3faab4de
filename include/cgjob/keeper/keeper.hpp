#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "cgjob/keeper/agents.hpp"
#include "cgjob/keeper/attempt.hpp"
#include "cgjob/keeper/daemon_link.hpp"
#include "cgjob/keeper/manager_link.hpp"
#include "cgjob/keeper/offers.hpp"
#include "cgjob/keeper/results.hpp"

namespace cgjob::keeper {

// The parent of every job. It decides nothing about the queue, and goes on without a daemon.
class Keeper {
public:
    struct Setting {
        sys::Instance instance;
        std::string state_directory;
        std::string socket_directory;
        JobCgroup::Parent jobs;
        JobRlimits job_rlimits;
    };

    Keeper(sys::EventLoop& loop, const Setting& setting);

    // Takes over what an earlier keeper left under this cgroup.
    void adopt_from(const JobCgroup::Parent& parent, bool in_scope = false);
    // The same for the scopes in this slice.
    void adopt_scopes(const sys::Cgroup& slice);
    // Until it is told to go and every result is safe.
    void run();

private:
    void on(const wire::Hello& hello, sys::Fd attachment);
    void on(const wire::Settings& settings, sys::Fd attachment);
    void on(const wire::Stored& stored, sys::Fd attachment);
    void on(Launch& launch, sys::Fd attachment);
    void on(const wire::HoldInput& hold, sys::Fd attachment);
    void on(const order::Stop& stop, sys::Fd attachment);
    void on(const order::Forget& forget, sys::Fd attachment);
    void on(const order::DropInput& drop, sys::Fd attachment);
    void on(const order::Close& close, sys::Fd attachment);
    void on(const order::Freeze& freeze, sys::Fd attachment);
    void on(const order::Signal& signal, sys::Fd attachment);
    void on(const wire::Adjustment& adjustment, sys::Fd attachment);
    void on(const wire::StartAgent& order, sys::Fd attachment);
    void on(wire::Offer& offer, sys::Fd attachment);
    void on(const order::Recall& recall, sys::Fd attachment);

    void start(Launch launch);
    void take_offers();
    Attempt& add_attempt(Launch launch);
    [[nodiscard]] Attempt* find_attempt(AttemptId id) const;
    [[nodiscard]] std::optional<int> input_for(const Launch& launch) const;
    void reap();
    void close(const StopDeadline& deadline);
    void terminate();
    [[nodiscard]] bool may_leave() const;

    sys::EventLoop& loop_;
    KeeperId id_;
    JobCgroup::Parent jobs_;
    Survey survey_;
    TaskBudget tasks_;
    Tethers tethers_;
    ManagerLink manager_;
    sys::SignalWatch child_watch_;
    sys::SignalWatch term_watch_;
    sys::SignalWatch int_watch_;
    sys::Timer unwanted_timer_;
    DiskWorkers disk_;
    Host host_;
    Attempt::Owner owner_;
    Results results_;
    Agents agents_;
    DaemonLink link_;

    std::map<AttemptId, std::unique_ptr<Attempt>> attempts_;
    std::vector<std::unique_ptr<Attempt>> ended_;  // kept until the turn ends, as they are on the stack
    Offers offers_;
    std::unordered_map<pid_t, AttemptId> mains_;
    // With where each stood, or -1 for a pipe.
    std::map<JobId, std::pair<sys::Fd, off_t>> inputs_;
    std::optional<StopDeadline> closing_;
};

}  // namespace cgjob::keeper
