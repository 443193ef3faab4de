#pragma once

#include <optional>
#include <variant>

#include "cgjob/core/effects.hpp"
#include "cgjob/core/gates.hpp"
#include "cgjob/core/queue_settings.hpp"

// All that can happen to the runner.
namespace cgjob {

// An attempt that holds a slot.
struct ActiveAttempt {
    enum class Stage { assigned, running, paused, stopping };

    Ticket ticket;
    KeeperId keeper;  // 0 on a cluster
    Stage stage = Stage::assigned;
    CancelRequest cancel = CancelRequest::none;
    Holdings holdings;
    MonoTime ordered_at;  // if this runner ordered its start

    // It reads as queued until its process is known to exist.
    [[nodiscard]] JobState state() const {
        switch (stage) {
            case Stage::assigned:
                return JobState::queued;
            case Stage::running:
                return JobState::running;
            case Stage::paused:
                return JobState::paused;
            case Stage::stopping:
                break;
        }
        return JobState::stopping;
    }
};

namespace event {

// Jobs that are in the store as queued, newly or from before a restart.
struct Queued {
    IdRange ids;
    Ticket ticket;
};

// A finished job that the store has as queued again.
struct Revived {
    JobId job;
    Ticket ticket;
};

// What a gate waits for. It comes after the jobs behind the gate and all of its causes have been told of.
struct Depends {
    struct Failed {
        JobId job;
        Result result;
    };

    GateId gate;
    Causes causes;
    std::optional<Failed> failed;  // a cause that had to succeed, and has not
};

// An attempt that the store has as begun, from before a restart.
struct Recovered {
    JobId job;
    ActiveAttempt attempt;
};

struct OffersRecovered {
    change::Offered offered;
};

struct TallyRecovered {
    std::string queue;
    Tally tally;
};

// How many jobs of a batch with a halt had failed before its unfinished ones were told of.
struct FailuresRecovered {
    IdRange batch;
    std::uint64_t count;
};

// Asks for the keeper's offers back. While any is out, no Cancel, Hold, Edited or Revived may come.
struct Recall {};

struct Cancel {
    IdRange ids;
    CancelRequest request;
};

struct Hold {
    JobId job;
    bool held;
};

struct Freeze {
    JobId job;
    bool frozen;
};

struct Signal {
    JobId job;
    int number;
    bool main_only;
};

// The store has new options for an unfinished job.
struct Edited {
    JobId job;
    Ticket ticket;
};

struct QueuesSet {
    Queues queues;
};

struct ResourcesSet {
    Resources resources;
};

struct UsersSet {
    std::optional<std::uint32_t> most_running;
    std::set<std::uint32_t> full;  // those who may store no more
};

struct PressureRead {
    Pressure pressure;
};

struct DiskLow {
    bool low;
};

struct KeeperGone {
    bool heard_out = false;  // all that it said has been told
};

struct Closing {
    StopMode mode;
    StopDeadline deadline;
};

// Ends a loop turn, and starts what fits.
struct TurnEnded {};

}  // namespace event

using Event =
    std::variant<event::Queued, event::Revived, event::Depends, event::Recovered, event::TallyRecovered,
                 event::FailuresRecovered, event::Cancel, event::Hold, event::Freeze, event::Signal,
                 event::Edited, event::QueuesSet, event::ResourcesSet, event::UsersSet, event::PressureRead,
                 event::DiskLow, event::KeeperGone, event::Closing, event::TurnEnded, report::Greeting,
                 report::Started, report::Signalled, report::Frozen, report::Notice, report::Ended,
                 event::OffersRecovered, event::Recall, report::Taken, report::Recalled>;

}  // namespace cgjob
