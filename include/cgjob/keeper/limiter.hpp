#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cgjob/keeper/host.hpp"

namespace cgjob::keeper {

// Holds one attempt's cgroup to its limits.
class Limiter {
public:
    // Sets them on a cgroup that is still empty; the first process sets its own niceness. No memory limit is
    // added later while `shares_keepers_memory`: the OOM killer takes all who share with its victim.
    Limiter(Host& host, const sys::Cgroup& cgroup, const Limits& limits,
            std::function<bool()> shares_keepers_memory);

    // In a worker, as the kernel reclaims memory down to a new limit before the write returns.
    void change(const Limits& limits);

private:
    [[nodiscard]] Limits with_defaults(Limits limits) const;
    void catch_up();

    Host& host_;
    std::string path_;
    std::function<bool()> shares_keepers_memory_;
    Limits set_;
    Limits wanted_;
    sys::Timer retry_timer_;
    std::shared_ptr<Limiter*> busy_;  // a worker's way back, which ends with this object
};

}  // namespace cgjob::keeper
