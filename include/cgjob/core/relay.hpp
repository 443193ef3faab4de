#pragma once

#include <map>
#include <string>

#include "cgjob/core/effects.hpp"
#include "cgjob/core/scheduler.hpp"

namespace cgjob {

// While a queue's jobs end in quick succession, its next few are offered to the keeper, which starts each
// the moment that a slot is free. One commit then covers many starts, and no slot waits for the disk.
//
// An offered job stays queued until the keeper says that it takes it, which it does before it starts it.
// Only a daemon that dies together with its keeper leaves that unknown, so offers are few and short-lived.
class Relay {
public:
    // A queue in which no job ends for this long has nothing on offer.
    static constexpr Duration patience = 20ms;

    void job_ended(const std::string& queue, MonoTime now);
    // No queue has had a job end lately, and nothing is on offer.
    [[nodiscard]] bool is_at_rest() const { return paces_.empty() && offered_.jobs.empty() && stored_; }
    // Makes offers, or recalls them all if any is no longer what the scheduler would choose.
    void advance(Scheduler& scheduler, KeeperId keeper, MonoTime now, Effects& effects);
    // Asks for every offer back. They stand until `clear`.
    void recall(Effects& effects);
    // False if the job is not on offer.
    bool take(Scheduler& scheduler, JobId job);
    // The keeper will take none of them.
    void clear(Scheduler& scheduler, Effects& effects);
    // Offers that the store has, of which the keeper may have taken any.
    void recover(const change::Offered& stored);

    [[nodiscard]] const change::Offered& offered() const { return offered_; }
    [[nodiscard]] bool is_recalling() const { return recalling_; }
    // How long the keeper will go on, at its present pace, before some queue has no offer left.
    [[nodiscard]] Duration time_in_hand() const;

private:
    struct Pace {
        MonoTime last_end;
        std::uint32_t streak = 0;
        MonoTime measured_at;
        std::uint32_t ends = 0;   // since then
        Duration gap = patience;  // between two ends
        std::uint32_t taken = 0;  // since the last offer
        std::uint32_t depth = 0;
        std::uint32_t slots = 0;
        std::vector<JobId> offered;
    };

    static void choose_depth(Pace& pace, MonoTime now);
    void offer(const Scheduler::Succession& next, Pace& pace, Scheduler& scheduler, Effects& effects);
    void store(Effects& effects);

    std::map<std::string, Pace> paces_;
    change::Offered offered_;
    bool stored_ = true;
    bool recalling_ = false;
};

}  // namespace cgjob
