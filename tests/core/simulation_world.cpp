#include "core/simulation_world.hpp"

#include <algorithm>

#include "cgjob/core/runner.hpp"

namespace cgjob::simulation {

void World::start(AttemptId id) {
    require(runs.contains(id), "an attempt started before its start was committed", id);
    Run& run = runs.at(id);
    require(!std::exchange(run.started, true), "an attempt started twice", id);
    const Job& job = jobs.at(id.job);
    require(id.number <= 1 + (job.rerunnable ? most_reruns : 0), "a job ran more often than it may", id);

    // Fewer slots stop nothing that was decided on before, so the most generous decision counts.
    std::uint32_t slots = run.slots;
    std::uint32_t taken = 1;
    for (const AttemptId other : alive) {
        require(other.job != id.job, "two attempts of a job are alive at once", id);
        if (jobs.at(other.job).queue != job.queue) continue;
        ++taken;
        slots = std::max(slots, runs.at(other).slots);
    }
    require(taken <= slots, "a queue runs more jobs than it has slots", id);
    alive.insert(id);
}

void World::end(AttemptId id, Result outcome) {
    alive.erase(id);
    runs.at(id).outcome = outcome;
}

void World::check_result(AttemptId id, Result result) const {
    require(!alive.contains(id), "an attempt has a result while it is alive", id);
    const Run& run = runs.at(id);
    if (run.started) {
        const bool cut_short =
            result == Result::interrupted || (result == Result::cancelled && jobs.at(id.job).cancel_asked);
        const bool fate_unknown = run.witness_lost || run.outcome == Result::interrupted;
        require(result == run.outcome || (fate_unknown && cut_short), "a result is not what happened", id);
    } else if (result == Result::cancelled) {
        require(jobs.at(id.job).cancel_asked, "an attempt was cancelled unasked", id);
    } else {
        require(result == Result::interrupted && lost_keepers.contains(run.keeper),
                "an attempt that never ran was given up without cause", id);
    }
}

}  // namespace cgjob::simulation
