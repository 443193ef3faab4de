#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cgjob/core/ending.hpp"
#include "cgjob/core/ids.hpp"

// What an executor tells the daemon. After a restart of that it tells all that it knows again, so any of
// these may be old news.
namespace cgjob::report {

struct Greeting {
    KeeperId keeper;
    // Every attempt that it runs, still has to empty for an earlier keeper, or has the result of.
    std::vector<AttemptId> attempts;
    std::vector<JobId> held_inputs;
};

// An offered attempt, which it starts only after this is sent. Unlike the others, it is told just once.
struct Taken {
    AttemptId id;
};

// It has dropped every offer that it has not taken.
struct Recalled {};

struct Started {
    AttemptId id;
    WallTime at;
    int pid = 0;
    std::string cgroup;
};

struct Signalled {
    AttemptId id;
    WallTime at;
};

// The kernel has confirmed it. Comes before Signalled, and not after.
struct Frozen {
    AttemptId id;
    bool frozen = false;
};

// All that the job has said through its NOTIFY_SOCKET so far.
struct Notice {
    AttemptId id;
    bool ready = false;
    std::string status;
};

struct Ended {
    AttemptId id;
    Ending ending;
    std::string inline_output;
    bool output_in_file = false;
    Notice notice;  // its last
};

}  // namespace cgjob::report
