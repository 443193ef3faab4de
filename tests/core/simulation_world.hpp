#pragma once

#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "cgjob/core/ids.hpp"
#include "cgjob/core/job_state.hpp"

namespace cgjob::simulation {

// A promise that a history broke.
struct Violation : std::logic_error {
    using std::logic_error::logic_error;
};

inline void require(bool holds, const char* promise, AttemptId id = {}) {
    if (!holds) throw Violation(fmt::format("{} (attempt {})", promise, to_string(id)));
}

// What really happened, recorded by neither the runner nor its store, and kept through every crash.
class World {
public:
    struct Job {
        std::string queue;
        bool rerunnable = false;
        bool cancel_asked = false;
        bool cancel_acknowledged = false;
    };

    struct Run {
        std::uint32_t slots = 0;  // of its queue, when the attempt was decided on
        KeeperId keeper;
        bool started = false;
        std::optional<Result> outcome;
        bool witness_lost = false;
    };

    // Every id is here from its submission on; a refusal or a crash before the commit takes it out again.
    std::map<JobId, Job> jobs;
    std::set<JobId> accepted;
    std::map<AttemptId, Run> runs;
    std::set<AttemptId> alive;
    std::set<KeeperId> lost_keepers;
    int offers_taken = 0;

    void start(AttemptId id);
    void end(AttemptId id, Result outcome);
    // Throws unless this is what may be said of the attempt.
    void check_result(AttemptId id, Result result) const;
};

}  // namespace cgjob::simulation
