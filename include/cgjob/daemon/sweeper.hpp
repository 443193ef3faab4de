#pragma once

#include <tuple>
#include <vector>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/watches.hpp"

namespace cgjob::daemon {

// Erases the finished jobs that `rm` or [retention] says must go, once nobody watches them, and what
// is left of a batch that was never stored whole.
class Sweeper {
public:
    Sweeper(sys::EventLoop& loop, Engine& engine, const config::ConfigSource& config, const Watches& watches);

    // Watches end with a connection, so the jobs that exist now are spared until their clients can be back.
    void spare_existing_jobs();
    void sweep();

private:
    [[nodiscard]] bool is_spared(JobId id) const;
    void sweep_expendable();
    void discard_drafts();
    void apply_retention();
    void erase(const std::vector<JobId>& ids);
    void scrub();

    Engine& engine_;
    const config::ConfigSource& config_;
    const Watches& watches_;
    std::vector<JobId> spared_;
    JobId spared_below_;
    // What the last look was based on.
    std::pair<std::uint64_t, JobId> sparing_seen_;
    std::tuple<std::pair<std::uint64_t, JobId>, std::uint64_t, Retention> retention_seen_;
    Duration
        last_pass_time_{};  // each pass goes over the spared jobs again, so a long one is repeated less often
    bool discard_failed_ = false;
    sys::Timer spare_timer_;
    sys::Timer retention_timer_;
    sys::Alarm expiry_alarm_;
    sys::Timer scrub_timer_;
    sys::Timer discard_timer_;
};

}  // namespace cgjob::daemon
