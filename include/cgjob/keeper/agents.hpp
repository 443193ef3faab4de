#pragma once

#include <list>
#include <optional>

#include "cgjob/keeper/child.hpp"
#include "cgjob/keeper/job_cgroup.hpp"
#include "cgjob/wire/messages.hpp"

namespace cgjob::keeper {

// The processes that deal with Slurm for the daemon, which may itself neither change its user nor reach the
// network. Each talks to the daemon alone, and exits when that hangs up.
class Agents {
public:
    Agents(JobCgroup::Parent jobs, const JobRlimits& rlimits) : jobs_(std::move(jobs)), rlimits_(rlimits) {}
    Agents(const Agents&) = delete;
    Agents& operator=(const Agents&) = delete;
    ~Agents();

    // If it fails, the daemon finds the socket closed.
    void start(const wire::StartAgent& order, const sys::Fd& socket);
    void reaped(pid_t pid);

private:
    struct Agent {
        Launch launch;
        std::optional<Child> process;
    };

    JobCgroup::Parent jobs_;
    JobRlimits rlimits_;
    std::list<Agent> agents_;
};

}  // namespace cgjob::keeper
