#pragma once

#include <optional>
#include <string>

#include "cgjob/sys/cgroup.hpp"

namespace cgjob::daemon {

// A standalone runner's own tree, cgjob.slice/standalone-HASH, under a cgroup that it may write. This
// process lives in its leaf `runner` meanwhile.
class StandaloneCgroup {
public:
    // Throws, saying how to get such a cgroup, if there is none.
    explicit StandaloneCgroup(const std::string& state_directory);
    // Removes what is empty of the tree.
    ~StandaloneCgroup();

private:
    std::string origin_;
    sys::Cgroup parent_;
    std::string name_;
};

}  // namespace cgjob::daemon
