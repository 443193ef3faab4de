#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "cgjob/core/events.hpp"
#include "cgjob/core/lifecycle.hpp"
#include "cgjob/core/relay.hpp"
#include "cgjob/core/retry.hpp"
#include "cgjob/core/scheduler.hpp"

namespace cgjob {

// Every decision about jobs. It holds nothing that the store and the keeper's greeting cannot give back,
// so recovery is the ordinary start.
class Runner {
public:
    explicit Runner(Lifecycle& lifecycle) : lifecycle_(&lifecycle) {}

    // Adds what follows from the event to `effects`.
    void step(Event event, Now now, Effects& effects);

    [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }
    [[nodiscard]] const std::map<JobId, ActiveAttempt>& active() const { return active_; }
    // For a job that reads as queued.
    [[nodiscard]] Explanation explain(JobId job) const;
    [[nodiscard]] bool has_local_attempts() const;
    // Whether it has an attempt that is Slurm's to run.
    [[nodiscard]] bool is_on_cluster(JobId job) const;
    // Whether a stop has anything to wait for, once a turn has ended.
    [[nodiscard]] bool has_work(MonoTime now) const;
    // Whether the keeper may start queued jobs without a word from here.
    [[nodiscard]] bool has_offers() const { return !relay_.offered().jobs.empty(); }
    // How long the keeper's news may gather unread, to share one commit, while it goes on with its offers.
    [[nodiscard]] Duration time_to_rest(MonoTime now) const;
    // Whether a submission may be stored now.
    [[nodiscard]] Expected<> admit(std::string_view queue) const;

private:
    using Active = std::map<JobId, ActiveAttempt>::iterator;

    // A job that neither waits nor runs any more, and is still to be recorded.
    struct Leaver {
        JobId job;
        Ticket ticket;
        Result result;
        std::string detail;
    };

    // runner_requests.cpp: what users and the store ask for.
    void on(const event::Queued& queued, Now now, Effects& effects);
    void on(const event::Revived& revived, Now now, Effects& effects);
    void on(event::Depends& depends, Now now, Effects& effects);
    void on(const event::Cancel& cancel, Now now, Effects& effects);
    void on(const event::Hold& hold, Now now, Effects& effects);
    void on(const event::Freeze& freeze, Now now, Effects& effects);
    void on(const event::Signal& signal, Now now, Effects& effects);
    void on(const event::Edited& edited, Now now, Effects& effects);
    void on(event::QueuesSet& set, Now now, Effects& effects);
    void on(event::ResourcesSet& set, Now now, Effects& effects);
    void on(event::UsersSet& set, Now now, Effects& effects);

    // runner.cpp: starting attempts, and what the keeper tells of them.
    void on(const event::Recovered& recovered, Now now, Effects& effects);
    void on(const event::PressureRead& read, Now now, Effects& effects);
    void on(const event::DiskLow& disk, Now now, Effects& effects);
    void on(const event::KeeperGone& gone, Now now, Effects& effects);
    void on(const event::Closing& closing, Now now, Effects& effects);
    void on(const event::TurnEnded& turn, Now now, Effects& effects);
    void on(const report::Greeting& greeting, Now now, Effects& effects);
    void on(const report::Started& started, Now now, Effects& effects);
    void on(const report::Signalled& signalled, Now now, Effects& effects);
    void on(const report::Frozen& frozen, Now now, Effects& effects);
    void on(const report::Notice& notice, Now now, Effects& effects);
    void on(report::Ended& ended, Now now, Effects& effects);
    AttemptId assign(Scheduler::Placement placement, KeeperId keeper, Effects& effects);
    Active find(AttemptId id);
    void reconcile(Active attempt, bool known, Now now, Effects& effects);
    void order(Order what, Effects& effects);
    void order(Order what, bool on_cluster, Effects& effects);
    void order_cancel(Active attempt, Effects& effects);

    // runner_offers.cpp: jobs that the keeper starts by itself.
    void on(const event::OffersRecovered& recovered, Now now, Effects& effects);
    void on(const event::Recall& recall, Now now, Effects& effects);
    void on(const report::Taken& taken, Now now, Effects& effects);
    void on(const report::Recalled& recalled, Now now, Effects& effects);
    void make_offers(Now now, Effects& effects);
    void take_offered(AttemptId id, Effects& effects);
    void settle_offers(const report::Greeting& greeting, Effects& effects);

    // runner_outcomes.cpp: what follows from an end.
    void on(const event::TallyRecovered& recovered, Now now, Effects& effects);
    void on(const event::FailuresRecovered& recovered, Now now, Effects& effects);
    void conclude(Active attempt, report::Ended ended, Effects& effects);
    void finish(std::deque<Leaver> leavers, WallTime at, Effects& effects);
    void count_for_queue(const Leaver& leaver, Effects& effects);
    void count_for_batch(const Leaver& leaver, std::deque<Leaver>& leavers);
    void report_idle_queues(Effects& effects);
    static void doom(std::vector<WaitingRoom::Entry> dependants, event::Depends::Failed cause,
                     std::deque<Leaver>& leavers);

    Lifecycle* lifecycle_;
    Scheduler scheduler_;
    Relay relay_;
    std::map<JobId, ActiveAttempt> active_;
    std::optional<KeeperId> keeper_;
    bool disk_low_ = false;
    std::set<std::string> frozen_queues_;
    std::map<std::string, Tally> tallies_;
    std::map<JobId, std::uint64_t> batch_failures_;  // by the batch's first job
};

}  // namespace cgjob
