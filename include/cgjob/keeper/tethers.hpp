#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "cgjob/core/ids.hpp"
#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/event_loop.hpp"

namespace cgjob::keeper {

// systemd moves any process of a user's into a cgroup of that user's when asked, as by `systemd-run --user
// --scope`, and the cgroup that it leaves cannot refuse. So the processes of a member's job bear a mark, and
// one that is moved is put back.
class Tethers {
public:
    // Keeps a job's processes in its cgroup, which must outlive this.
    class Tether {
    public:
        Tether(Tethers& all, JobId job, std::uint32_t uid, const sys::Cgroup& cgroup);
        Tether(const Tether&) = delete;
        Tether& operator=(const Tether&) = delete;
        ~Tether();

        // For the job's RLIMIT_LOCKS, which is inherited, cannot be raised, and limits nothing.
        [[nodiscard]] std::uint64_t mark() const { return mark_; }
        // Before the cgroup is trusted to hold all of the job. Throws SystemFailure.
        void tighten() const { all_.catch_up(); }

    private:
        friend Tethers;

        [[nodiscard]] bool pull_back(pid_t pid) const;

        Tethers& all_;
        std::uint64_t mark_;
        std::uint32_t uid_;
        const sys::Cgroup& cgroup_;
    };

    explicit Tethers(sys::EventLoop& loop);

private:
    void start_watching(const sys::Cgroup& any);
    void rest();
    void catch_up();
    void try_catch_up();
    [[nodiscard]] bool systemd_may_have_moved_some() const;
    // Puts back or kills a process that has strayed. Returns whether to search again.
    [[nodiscard]] bool retrieve(pid_t pid);

    sys::EventLoop& loop_;
    std::optional<std::uint64_t> own_mark_;
    std::map<std::uint64_t, const Tether*> by_mark_;
    std::set<pid_t> killed_;  // one that is slow to die is not news again
    sys::Fd writes_;          // to any cgroup's files
    std::optional<sys::IoWatch> watch_;
    bool has_warned_ = false;
    bool search_due_ = false;
    sys::Timer search_timer_;
    sys::Timer rest_timer_;
};

}  // namespace cgjob::keeper
