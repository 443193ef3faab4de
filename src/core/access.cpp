#include "cgjob/core/access.hpp"

namespace cgjob {

Expected<> authorize(Caller caller, Right right, std::optional<std::uint32_t> owner) {
    if (caller.role == Caller::Role::administrator) return {};
    if (caller.role == Caller::Role::stranger) {
        return refusal(
            Errc::access_denied,
            "the system runner serves only root and the group {0}; have root run `usermod -aG {0} NAME`, "
            "or use --user for a runner of your own",
            member_group);
    }
    switch (right) {
        case Right::use:
            return {};
        case Right::own:
            if (owner == caller.uid) return {};
            return refusal(Errc::access_denied, "only a job's owner or root may do that");
        case Right::administer:
            break;
    }
    return refusal(Errc::access_denied, "only root may do that");
}

// What is public is listed, so that a new field is private until it is put here.
JobRecord as_seen_by(Caller caller, JobRecord job) {
    if (authorize(caller, Right::own, job.uid)) return job;
    return {.id = job.id,
            .queue = std::move(job.queue),
            .batch = job.batch,
            .uid = job.uid,
            .user = std::move(job.user),
            .submitted_at = job.submitted_at,
            .state = job.state,
            .reason = job.reason,
            .result = job.result,
            .attempt = job.attempt,
            .resources = std::move(job.resources),
            .started_at = job.started_at,
            .signalled_at = job.signalled_at,
            .exited_at = job.exited_at,
            .finished_at = job.finished_at};
}

}  // namespace cgjob
