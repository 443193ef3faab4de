#include "cgjob/daemon/job_view.hpp"

#include "cgjob/daemon/accounts.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/wire/usage.hpp"

namespace cgjob::daemon {
namespace {

void add_cluster_status(JobRecord& job, const slurm::Desk::Status& status) {
    if (!status.trouble.empty()) job.detail = status.trouble;
    if (job.state != JobState::queued) return;
    job.reason = Reason::resources;
    job.waiting_for = status.submitted ? "waits in Slurm" : "is being submitted to Slurm";
    if (status.slurm_reason.empty()) return;
    job.slurm_reason = status.slurm_reason;
    *job.waiting_for += ": " + status.slurm_reason;
}

}  // namespace

std::optional<JobRecord> view_job(Engine& engine, JobId id, std::optional<std::uint32_t> attempt) {
    auto job = store::read_job(engine.store().database(), id, attempt);
    if (!job) return job;
    job->user = login_of(job->uid).user;
    if (job->state == JobState::queued) {
        auto [reason, words] = engine.runner().explain(id);
        job->reason = reason;
        job->waiting_for = std::move(words);
    }
    if (job->state != JobState::finished && engine.runner().is_on_cluster(id))
        add_cluster_status(*job, engine.cluster().status(id));
    if (job->state != JobState::finished && job->cgroup) {
        try {
            if (const auto cgroup = sys::Cgroup::open(*job->cgroup)) job->usage = wire::read_usage(*cgroup);
        } catch (const sys::SystemFailure&) {
            // As when fds have run out. The figures are then unknown, and the rest is still worth telling.
        }
    }
    return job;
}

Totals empty_totals() {
    Totals totals;
    for (const auto name : Names<JobState>::all) totals.emplace(name, 0);
    for (const auto name : Names<Result>::all) totals.emplace(name, 0);
    return totals;
}

Totals runner_totals(Engine& engine) {
    Totals totals = empty_totals();
    const auto count = [&](auto value) -> std::uint64_t& { return totals.find(name_of(value))->second; };
    count(JobState::queued) = engine.runner().scheduler().waiting();
    for (const auto& [job, attempt] : engine.runner().active()) ++count(attempt.state());
    const auto& finished = engine.store().finished_counts();
    for (std::size_t result = 0; result < finished.size(); ++result) {
        count(static_cast<Result>(result)) = finished[result];
        count(JobState::finished) += finished[result];
    }
    return totals;
}

}  // namespace cgjob::daemon
