#include "cgjob/daemon/cluster_executor.hpp"

#include <algorithm>

#include "cgjob/core/overloaded.hpp"
#include "cgjob/daemon/accounts.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::daemon {
namespace {

// For a shim to hear of a cancel and to tell of the end, on top of the job's grace.
constexpr Duration shim_patience = 15s;

std::string new_array_token() {
    return "cgjob-" + sys::random_token();
}

ArrayShape shape_for(const ClusterSettings& queue, const JobOptions& job, std::uint32_t uid) {
    return {.spool = queue.spool.starts_with('~') ? login_of(uid).home + queue.spool.substr(1) : queue.spool,
            .shim = queue.shim.empty() ? sys::shim_program() : queue.shim,
            .arguments = slurm::sbatch_arguments(queue, job),
            .poll_interval = queue.poll_interval};
}

}  // namespace

ClusterExecutor::ClusterExecutor(sys::EventLoop& loop, const Runner& runner, store::Store& store,
                                 KeeperLink& keeper, int output_directory, bool shared, Hooks hooks)
    : loop_(loop),
      runner_(runner),
      store_(store),
      keeper_(keeper),
      shared_(shared),
      hooks_(std::move(hooks)),
      output_(output_directory),
      timer_(loop, [] {}) {}

void ClusterExecutor::wake() {
    timer_.set(sys::mono_now());
}

ClusterExecutor::Owner& ClusterExecutor::owner(std::uint32_t uid) {
    auto found = owners_.find(uid);
    if (found == owners_.end()) {
        const auto launch_for = [this](AttemptId id) { return store_.launch_for(id, {}); };
        found = owners_.emplace(uid, Owner{{uid, login_of(uid).home, {new_array_token, launch_for}}}).first;
    }
    found->second.has_news = true;
    wake();
    return found->second;
}

void ClusterExecutor::let_go() {
    owners_.clear();
    timer_.set(std::nullopt);
}

void ClusterExecutor::load() {
    let_go();
    std::set<AttemptId> in_arrays;
    for (JobArray& array : store_.cluster().arrays()) {
        for (const auto& [index, id] : array.attempts) in_arrays.insert(id);
        slurm::Desk& desk = owner(array.uid).desk;
        desk.recover(std::move(array));
    }
    for (const auto& [job, attempt] : runner_.active()) {
        if (!attempt.ticket.on_cluster) continue;
        const AttemptId id{job, attempt.ticket.attempts};
        if (!in_arrays.contains(id)) start(id, attempt);
        if (attempt.cancel != CancelRequest::none)
            stop({id, StopCause::cancel, attempt.cancel == CancelRequest::now}, attempt);
    }
}

void ClusterExecutor::carry_out(const Order& order) {
    const auto if_active = [&](AttemptId id, const auto& act) {
        const auto attempt = runner_.active().find(id.job);
        if (attempt != runner_.active().end() && attempt->second.ticket.attempts == id.number)
            act(attempt->second);
    };
    std::visit(Overloaded{[&](const order::Start& it) {
                              if_active(it.id, [&](const ActiveAttempt& attempt) { start(it.id, attempt); });
                          },
                          [&](const order::Stop& it) {
                              if_active(it.id, [&](const ActiveAttempt& attempt) { stop(it, attempt); });
                          },
                          [&](const order::Signal& it) {
                              if_active(it.id, [&](const ActiveAttempt& attempt) {
                                  owner(attempt.ticket.uid).desk.signal(it);
                              });
                          },
                          [&](const order::Forget& it) { output_.forget(it.id); },
                          // The rest are for what only the keeper can do, and is refused for a cluster job.
                          [](const auto&) {}},
               order);
}

void ClusterExecutor::start(AttemptId id, const ActiveAttempt& attempt) {
    const Ticket& ticket = attempt.ticket;
    const QueueSettings& queue = runner_.scheduler().settings(ticket.queue);
    Owner& its = owner(ticket.uid);
    if (queue.runs_on_cluster() && !queue.cluster.spool.empty())
        return its.desk.add(id, shape_for(queue.cluster, store_.spec_of(id.job)->options, ticket.uid));
    const Ending refused{
        .exit_code = 126,
        .spawn_failure = "it was submitted for Slurm, which its queue is no longer set up for",
        .emptied_at = sys::wall_now()};
    its.steps.records.emplace_back(report::Ended{.id = id, .ending = refused});
}

void ClusterExecutor::stop(const order::Stop& order, const ActiveAttempt& attempt) {
    const Duration grace = order.without_grace ? 0s : store_.spec_of(order.id.job)->options.grace;
    Owner& its = owner(attempt.ticket.uid);
    its.desk.cancel(order, grace + shim_patience, sys::now(), its.steps);
}

bool ClusterExecutor::work() {
    const MonoTime now = sys::mono_now();
    bool worked = false;
    bool must_flush = false;
    for (auto& [uid, owner] : owners_) {
        const auto any_agent = [&agents = owner.agents](auto is) {
            return std::any_of(agents.begin(), agents.end(),
                               [&](const auto& lane) { return (lane.second.*is)(); });
        };
        if (owner.has_news || (owner.due && *owner.due <= now) || any_agent(&AgentLink::was_lost)) {
            work_for(uid, owner);
            worked = true;
        }
        must_flush = must_flush || any_agent(&AgentLink::can_flush);
    }
    if (!worked) return must_flush;
    std::erase_if(owners_, [](const auto& owner) { return owner.second.desk.idle(); });
    std::optional<MonoTime> due;
    for (const auto& [uid, owner] : owners_) due = earliest(due, owner.due);
    timer_.set(due);
    return true;
}

void ClusterExecutor::work_for(std::uint32_t uid, Owner& owner) {
    const Now now = sys::now();
    owner.has_news = false;
    slurm::Steps steps = std::exchange(owner.steps, {});
    for (auto& [lane, agent] : owner.agents) {
        if (auto answer = agent.take_answer()) owner.desk.answered(lane, std::move(*answer), now, steps);
    }
    // The output that came counts against the room for more.
    for (slurm::Record& record : std::exchange(steps.records, {})) keep(record);
    owner.desk.advance(hooks_.has_room(uid), now, steps);
    for (slurm::Record& record : steps.records) keep(record);
    for (const auto& [lane, request] : steps.requests) {
        const auto on_news = [this, &owner] {
            owner.has_news = true;
            wake();
        };
        owner.agents.try_emplace(lane, loop_, keeper_, uid, shared_, on_news).first->second.ask(request);
    }
    owner.due = owner.desk.next_due(now.mono);
}

void ClusterExecutor::keep(slurm::Record& record) {
    namespace kept = slurm::record;
    store::ClusterBook& book = store_.cluster();
    std::visit(Overloaded{[&](kept::Formed& it) { book.add_array(it.array); },
                          [&](kept::Numbered& it) { book.number_array(it.token, it.slurm_id); },
                          [&](kept::Placed& it) { book.set_node(it.id, it.node); },
                          [&](kept::Dropped& it) { book.drop_array(it.token); },
                          [&](kept::Output& it) {
                              output_.write(it);
                              hooks_.output_grew(it.id.job);
                          },
                          [&](report::Started& it) { hooks_.tell(it); },
                          [&](report::Signalled& it) { hooks_.tell(it); },
                          [&](report::Ended& it) {
                              output_.conclude(it);
                              hooks_.tell(std::move(it));
                          }},
               record);
}

void ClusterExecutor::flush() {
    for (auto& [uid, owner] : owners_) {
        for (auto& [lane, agent] : owner.agents) agent.flush();
    }
}

slurm::Desk::Status ClusterExecutor::status(JobId job) const {
    const Ticket& ticket = runner_.active().at(job).ticket;
    const auto owner = owners_.find(ticket.uid);
    if (owner == owners_.end()) return {};
    return owner->second.desk.status({job, ticket.attempts}, sys::mono_now());
}

}  // namespace cgjob::daemon
