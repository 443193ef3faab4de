#include "cgjob/keeper/job_cgroup.hpp"

#include <unistd.h>

namespace cgjob::keeper {
namespace {

constexpr std::string_view job_cgroup_prefix = "job-";

}  // namespace

JobCgroup::JobCgroup(Parent parent, std::string name, sys::Cgroup cgroup)
    : parent_(std::move(parent)), name_(std::move(name)), cgroup_(std::move(cgroup)), events_(cgroup_) {}

std::unique_ptr<JobCgroup> JobCgroup::make(const Parent& parent, AttemptId id) {
    const std::string name = fmt::format("{}{}", job_cgroup_prefix, to_string(id));
    try {
        return std::make_unique<JobCgroup>(parent, name, parent->make_child(name));
    } catch (const sys::SystemFailure&) {
        unlinkat(parent->fd(), name.c_str(), AT_REMOVEDIR);
        throw;
    }
}

std::vector<std::pair<AttemptId, std::unique_ptr<JobCgroup>>> JobCgroup::find_all(const Parent& parent) {
    std::vector<std::pair<AttemptId, std::unique_ptr<JobCgroup>>> found;
    for (const auto& name : parent->child_names()) {
        if (!name.starts_with(job_cgroup_prefix)) continue;
        const auto id = parse_attempt_id(std::string_view(name).substr(job_cgroup_prefix.size()));
        auto cgroup = parent->child(name);
        if (id && cgroup)
            found.emplace_back(*id, std::make_unique<JobCgroup>(parent, name, std::move(*cgroup)));
    }
    return found;
}

JobCgroup::Parent make_jobs_cgroup(const sys::Cgroup& top) {
    top.pass_on_controllers();
    auto jobs = std::make_shared<const sys::Cgroup>(top.ensure_child(jobs_cgroup_name));
    jobs->pass_on_controllers();
    return jobs;
}

JobCgroup::Parent set_up_cgroups(const std::string& base) {
    const auto top = sys::Cgroup::open(base);
    if (!top) fail(Errc::unavailable, "the cgroup {} does not exist", base);
    const sys::Cgroup own = top->ensure_child("keeper");
    own.join();
    auto jobs = make_jobs_cgroup(*top);
    own.favour();
    if (faccessat(jobs->fd(), "cgroup.kill", W_OK, 0) < 0) {
        fail(Errc::unavailable, "the cgroup {} has no cgroup.kill; cgjob needs Linux 5.14 or later",
             jobs->path());
    }
    return jobs;
}

}  // namespace cgjob::keeper
