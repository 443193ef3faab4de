#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "cgjob/core/range_map.hpp"
#include "cgjob/core/reports.hpp"
#include "cgjob/core/stop_policy.hpp"
#include "cgjob/core/tally.hpp"
#include "cgjob/core/ticket.hpp"

namespace cgjob {

// Ordered by strength.
enum class CancelRequest : std::uint8_t { none, graceful, now };

// Changes to the store.
namespace change {

// From here on the attempt may have run, and only this keeper can say.
struct Assigned {
    AttemptId id;
    KeeperId keeper;
    Holdings holdings;
};

// All the queued jobs that this keeper may start without another commit, in place of any before.
struct Offered {
    KeeperId keeper;
    IdSet jobs;
};

struct Resized {
    JobId job;
    Holdings holdings;
};

struct Held {
    AttemptId last;
    bool held;
};

struct CancelRequested {
    JobId job;
    CancelRequest request;
};

struct AttemptEnded {
    report::Ended report;
    Verdict verdict;
    std::uint64_t output_size = 0;  // which only the edge can tell
};

struct Requeued {
    AttemptId after;
    Result result;
    std::uint32_t reruns_left;
    RetryPlan retry;
    std::optional<WallTime> not_before;
};

struct Finished {
    AttemptId last;  // numbered 0 if the job never had one
    Result result;
    WallTime at;
    bool rm;
    std::string detail;       // if no attempt accounts for the result
    std::uint64_t count = 1;  // of jobs with consecutive ids that it stands for
};

struct Tallied {
    std::string queue;
    Tally tally;
};

struct QueuePaused {
    std::string queue;
};

}  // namespace change

using Change =
    std::variant<change::Assigned, report::Started, report::Signalled, change::CancelRequested,
                 change::AttemptEnded, change::Requeued, change::Finished, report::Frozen, report::Notice,
                 change::Resized, change::Held, change::Tallied, change::QueuePaused, change::Offered>;

// Orders to an executor. Each is harmless when repeated.
namespace order {

struct Start {
    AttemptId id;
};

// Start it, after those offered before it, once its queue runs fewer attempts than this. Never repeated.
struct Offer {
    AttemptId id;
    std::uint32_t slots = 0;
};

// Drop every offer, and say so.
struct Recall {};

struct Stop {
    AttemptId id;
    StopCause cause{};
    bool without_grace = false;
};

struct Freeze {
    AttemptId id;
    bool frozen = false;
};

// Unlike the others, this one does act again if it is repeated.
struct Signal {
    AttemptId id;
    int number = 0;
    bool main_only = false;
};

// Take the timeout and the limits from the job's options again.
struct Adjust {
    AttemptId id;
};

// The result is stored.
struct Forget {
    AttemptId id;
};

struct DropInput {
    JobId job;
};

// The runner is stopping: hold every attempt to this deadline, and exit when idle and left alone.
struct Close {
    StopDeadline deadline;
};

}  // namespace order

using Order = std::variant<order::Start, order::Stop, order::Forget, order::DropInput, order::Close,
                           order::Freeze, order::Signal, order::Adjust, order::Offer, order::Recall>;

// A queue whose on-idle command is to be submitted, in the same commit as the changes.
struct IdleQueue {
    std::string name;
    std::string script;
    Tally tally;
};

// No order may be sent before the changes beside it are committed. If they cannot be, the orders are
// dropped and the runner is made anew from the store.
struct Effects {
    std::vector<Change> changes;
    std::vector<Order> orders;          // to the keeper
    std::vector<Order> cluster_orders;  // about attempts on Slurm
    std::vector<IdleQueue> idle_queues;
};

}  // namespace cgjob
