#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cgjob/core/ending.hpp"
#include "cgjob/core/ids.hpp"
#include "cgjob/sys/cgroup.hpp"

namespace cgjob::keeper {

// The cgroup of one attempt, used once.
class JobCgroup {
public:
    using Parent = std::shared_ptr<const sys::Cgroup>;

    static std::unique_ptr<JobCgroup> make(const Parent& parent, AttemptId id);
    // Those that an earlier keeper left.
    static std::vector<std::pair<AttemptId, std::unique_ptr<JobCgroup>>> find_all(const Parent& parent);

    JobCgroup(Parent parent, std::string name, sys::Cgroup cgroup);

    [[nodiscard]] const sys::Cgroup& cgroup() const { return cgroup_; }
    [[nodiscard]] const sys::CgroupEvents& events() const { return events_; }

    // False while a process is left.
    [[nodiscard]] bool remove() const { return parent_->remove_child(name_); }

private:
    Parent parent_;
    std::string name_;
    sys::Cgroup cgroup_;
    sys::CgroupEvents events_;
};

inline constexpr const char* jobs_cgroup_name = "jobs";

// Under a delegated cgroup that has no process of its own, with every controller that can be had.
JobCgroup::Parent make_jobs_cgroup(const sys::Cgroup& top);

// Moves the keeper to a leaf of `base`, which is delegated to it, and returns the parent of the jobs.
JobCgroup::Parent set_up_cgroups(const std::string& base);

}  // namespace cgjob::keeper
