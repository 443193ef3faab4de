#pragma once

#include <map>
#include <optional>
#include <variant>

#include "cgjob/core/effects.hpp"
#include "cgjob/core/lifecycle.hpp"
#include "cgjob/core/scheduler.hpp"

namespace cgjob {

// How often a rerunnable job goes back in the queue, so that one which takes the machine down cannot do
// so for ever.
inline constexpr std::uint32_t most_reruns = 3;

// An attempt that holds a slot.
struct ActiveAttempt {
    enum class Stage { assigned, running, stopping };

    Ticket ticket;
    KeeperId keeper;
    Stage stage = Stage::assigned;
    CancelRequest cancel = CancelRequest::none;

    // It reads as queued until its process is known to exist.
    [[nodiscard]] JobState state() const {
        if (stage == Stage::assigned) return JobState::queued;
        return stage == Stage::running ? JobState::running : JobState::stopping;
    }
};

namespace event {

// Jobs that are in the store as queued, newly or from before a restart.
struct Queued {
    IdRange ids;
    Ticket ticket;
};

// An attempt that the store has as begun, from before a restart.
struct Recovered {
    JobId job;
    ActiveAttempt attempt;
};

struct Cancel {
    JobId job;
    CancelRequest request;
};

struct QueuesSet {
    Queues queues;
};

struct DiskLow {
    bool low;
};

struct KeeperGone {};

struct Closing {
    StopMode mode;
    StopDeadline deadline;
};

// Ends a loop turn, and starts what fits.
struct TurnEnded {};

}  // namespace event

using Event = std::variant<event::Queued, event::Recovered, event::Cancel, event::QueuesSet, event::DiskLow,
                           event::KeeperGone, event::Closing, event::TurnEnded, report::Greeting,
                           report::Started, report::Signalled, report::Ended>;

// Every decision about jobs. It holds nothing that the store and the keeper's greeting cannot give back,
// so recovery is the ordinary start.
class Runner {
public:
    explicit Runner(Lifecycle& lifecycle) : lifecycle_(&lifecycle) {}

    // Adds what follows from the event to `effects`.
    void step(Event event, Now now, Effects& effects);

    [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }
    [[nodiscard]] const std::map<JobId, ActiveAttempt>& active() const { return active_; }
    [[nodiscard]] Reason reason_for(JobId job) const;
    // Whether a stop has anything to wait for, once a turn has ended.
    [[nodiscard]] bool has_work(MonoTime now) const;
    // Whether a submission may be stored now.
    [[nodiscard]] Expected<> admit(std::string_view queue) const;

private:
    using Active = std::map<JobId, ActiveAttempt>::iterator;

    void on(const event::Queued& queued, Now now, Effects& effects);
    void on(const event::Recovered& recovered, Now now, Effects& effects);
    void on(const event::Cancel& cancel, Now now, Effects& effects);
    void on(const event::QueuesSet& set, Now now, Effects& effects);
    void on(const event::DiskLow& disk, Now now, Effects& effects);
    void on(const event::KeeperGone& gone, Now now, Effects& effects);
    void on(const event::Closing& closing, Now now, Effects& effects);
    void on(const event::TurnEnded& turn, Now now, Effects& effects);
    void on(const report::Greeting& greeting, Now now, Effects& effects);
    void on(const report::Started& started, Now now, Effects& effects);
    void on(const report::Signalled& signalled, Now now, Effects& effects);
    void on(report::Ended& ended, Now now, Effects& effects);

    Active find(AttemptId id);
    void reconcile(Active attempt, bool known, Now now, Effects& effects);
    void conclude(Active attempt, report::Ended ended, Effects& effects);
    void finish(AttemptId last, Result result, WallTime at, const Ticket& ticket, Effects& effects);
    void order(Order what, Effects& effects);

    Lifecycle* lifecycle_;
    Scheduler scheduler_;
    std::map<JobId, ActiveAttempt> active_;
    std::optional<KeeperId> keeper_;
    bool disk_low_ = false;
};

}  // namespace cgjob
