#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace cgjob::daemon {

// One of the standalone runner's own processes.
struct Spawn {
    std::vector<std::string> argv;
    std::string folder = "/";
    int passed_fd = -1;  // becomes its fd 3
    // Then it is nobody's child but the nearest subreaper's. Otherwise it is killed when its parent dies.
    bool outlives_parent = false;
};

// In a session of its own, so that a terminal's signals reach only the supervisor. It inherits the
// environment, stderr and the signal mask.
pid_t spawn(const Spawn& process);

}  // namespace cgjob::daemon
