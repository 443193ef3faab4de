#pragma once

#include <vector>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/watches.hpp"

namespace cgjob::daemon {

// Erases finished jobs that were submitted with `rm`, once nobody watches them.
class Sweeper {
public:
    Sweeper(sys::EventLoop& loop, Engine& engine, const Watches& watches);

    // Watches end with a connection, so the jobs that exist now are spared until their clients can be back.
    void spare_existing_jobs();
    void sweep();

private:
    void scrub();

    Engine& engine_;
    const Watches& watches_;
    std::vector<JobId> spared_;
    std::uint64_t releases_seen_ = 0;
    JobId spared_below_;
    bool recheck_ = false;
    sys::Timer spare_timer_;
    sys::Timer scrub_timer_;
};

}  // namespace cgjob::daemon
