#include "cgjob/keeper/agents.hpp"

#include <csignal>

#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::keeper {
namespace {

constexpr const char* agents_cgroup_name = "agents";
constexpr Duration agent_exit_patience = 200ms;

}  // namespace

// One that waits for a hung spool does not see the daemon go.
Agents::~Agents() {
    try {
        if (const auto cgroup = jobs_->child(agents_cgroup_name)) cgroup->signal_all({SIGKILL});
        for (const Agent& agent : agents_) {
            if (const auto process = sys::Process::open(agent.process->pid()))
                static_cast<void>(process->wait_for_exit(agent_exit_patience));
        }
        jobs_->remove_child(agents_cgroup_name);
    } catch (const Failure& failure) {
        sys::log(LOG_WARNING, "{}", failure.what());
    }
}

void Agents::start(const wire::StartAgent& order, const sys::Fd& socket) {
    if (!socket || (order.identity && !order.identity->known)) return;
    Agent& agent = agents_.emplace_back();
    try {
        agent.launch = {.argv = sys::agent_program() + '\0',
                        .environment = order.environment,
                        .cwd = "/",
                        .umask = 077,
                        .identity = order.identity};
        const sys::Cgroup cgroup = jobs_->ensure_child(agents_cgroup_name);
        agent.process.emplace(agent.launch,
                              Child::Files{cgroup.fd(), socket.get(), socket.get(), socket.get()}, rlimits_);
    } catch (const Failure& failure) {
        sys::log(LOG_WARNING, "cannot start cgjob-agent: {}", failure.what());
        agents_.pop_back();
    }
}

void Agents::reaped(pid_t pid) {
    const auto removed = agents_.remove_if([&](const Agent& agent) {
        if (agent.process->pid() != pid) return false;
        if (const auto failure = agent.process->failure()) sys::log(LOG_ERR, "{}", failure->detail);
        return true;
    });
    if (removed > 0 && agents_.empty()) jobs_->remove_child(agents_cgroup_name);
}

}  // namespace cgjob::keeper
