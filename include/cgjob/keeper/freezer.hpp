#pragma once

#include "cgjob/keeper/host.hpp"

namespace cgjob::keeper {

// Pauses and resumes one attempt, and reports each once the kernel has confirmed it.
class Freezer {
public:
    // The cgroup must outlive this.
    Freezer(Host& host, AttemptId id, const sys::Cgroup& cgroup);

    void set(bool frozen);
    [[nodiscard]] bool confirmed_frozen() const { return confirmed_frozen_; }

private:
    void confirm();

    Host& host_;
    AttemptId id_;
    const sys::Cgroup& cgroup_;
    sys::CgroupEvents events_;
    sys::IoWatch watch_;
    bool wanted_frozen_ = false;
    bool confirmed_frozen_ = false;
};

}  // namespace cgjob::keeper
