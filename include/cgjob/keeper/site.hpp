#pragma once

#include <functional>

#include "cgjob/keeper/job_cgroup.hpp"

namespace cgjob::keeper {

// Where an attempt's cgroup is made: among the keeper's own, or in a scope.
class Site {
public:
    // Called from the loop, and not after `vacate`.
    struct Tenant {
        std::function<void()> changed;
        std::function<void()> stop_requested;
    };

    Site() = default;
    Site(const Site&) = delete;
    Site& operator=(const Site&) = delete;
    virtual ~Site() = default;

    // Null while it is being prepared; the tenant is told when to ask again. Throws if it cannot be.
    virtual JobCgroup::Parent prepare(const Tenant& tenant) = 0;
    // Weighs it against its neighbours, where the attempt's own cgroup has none.
    virtual void set_nice(int nice) = 0;
    // Once the attempt's cgroup is removed. Calls `done` when nothing is left, perhaps at once.
    virtual void vacate(std::function<void()> done) = 0;
};

class PlainSite final : public Site {
public:
    explicit PlainSite(JobCgroup::Parent jobs) : jobs_(std::move(jobs)) {}

    JobCgroup::Parent prepare(const Tenant&) override { return jobs_; }
    void set_nice(int) override {}
    void vacate(std::function<void()> done) override { done(); }

private:
    JobCgroup::Parent jobs_;
};

}  // namespace cgjob::keeper
