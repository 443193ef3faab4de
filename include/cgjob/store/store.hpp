#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cgjob/core/events.hpp"
#include "cgjob/core/launch.hpp"
#include "cgjob/core/quota.hpp"
#include "cgjob/store/cluster_book.hpp"
#include "cgjob/store/event_log.hpp"
#include "cgjob/store/specs.hpp"

namespace cgjob::store {

struct Receipt {
    std::optional<std::uint64_t> batch;
    JobId first;
    std::uint64_t count = 0;
    std::vector<JobId> graph_ids;  // in the order of a graph's jobs, some of which may be older

    // There must be a job.
    [[nodiscard]] IdRange ids() const { return {first, first + (count - 1)}; }
};

// Calls its argument with each job's argv.
using Commands = std::function<void(const std::function<void(std::span<const std::string>)>&)>;

// Jobs that differ only in their commands.
struct JobGroup {
    Spec spec;
    JobOptions options;  // what the spec's resolve to, without the environment
    std::optional<WallTime> not_before;
    Commands commands;
};

struct Submission {
    std::vector<JobGroup> groups;
    bool is_batch = false;
    std::uint32_t uid = 0;
    std::string token;
    std::vector<JobId> graph_ids;
    Allowance allowance;
};

// A submission whose jobs are being written.
struct Draft {
    Submission submission;
    WallTime began;
    Receipt receipt;  // as far as they are written
    std::uint64_t bytes = 0;
    std::optional<SpecId> spec;  // of the group at hand
};

// What a job's own row says, apart from its spec. None leaves it as it is.
struct Amendment {
    std::optional<bool> held;
    std::optional<WallTime> not_before;
    bool new_dependencies = false;
    bool new_rerunnable = false;
};

// All writes to the store. They gather in one transaction, and none is safe before `commit`.
class Store {
public:
    using Tell = std::function<void(Event)>;

    explicit Store(const std::string& path);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    Database& database() { return database_; }
    Meter& meter() { return meter_; }
    ClusterBook& cluster() { return cluster_; }
    EventLog& events() { return events_; }

    void commit() { database_.commit(); }
    void rollback();
    // Writes something and commits it. A commit whose sync failed may be whole in the log, where a
    // restart would find it; this one takes its place.
    bool prove_writable();

    // Ids count up from next_job, group by group. If a group's commands throw, nothing is stored. `tell`,
    // here and below, gets the events that bring a Runner up to date, and may apply changes.
    Receipt add(Submission submission, WallTime now, const Tell& tell);
    // A batch of one group that is too large for one commit: `count` jobs in all, which exist only once it
    // is published. One at a time; it is abandoned by letting go of it, and must be after a rollback.
    std::shared_ptr<Draft> begin_draft(Submission submission, std::uint64_t count, WallTime now);
    void extend(Draft& draft, const Commands& commands);
    Receipt publish(Draft& draft, WallTime now, const Tell& tell);
    // Removes some of what abandoned drafts have left. False if there was nothing.
    bool discard_abandoned(std::uint64_t most_jobs);

    std::optional<Receipt> receipt_for(std::uint32_t uid, const std::string& token);
    [[nodiscard]] JobId next_job() const { return next_job_; }
    // For ids that something else still knows from an earlier store.
    void skip_ids_through(JobId id);

    void apply(const Change& change, WallTime now);
    // Every unfinished job.
    void recover(const Tell& tell);
    // The job must exist.
    std::shared_ptr<const Specs::Resolved> spec_of(JobId id);
    // For an attempt that is assigned.
    Launch launch_for(AttemptId id, std::span<const std::string> resource_variables);

    // The jobs that unfinished ones depend on, where those have passed their gates already.
    IdSet passed_causes();

    // Gives an unfinished job a spec of its own.
    void edit(JobId id, const JobGroup& group, const Amendment& amendment, WallTime now, const Tell& tell);
    // Queues finished jobs again, and those that had failed only for depending on them. Returns how many in
    // all.
    std::uint64_t retry(const IdSet& ids, WallTime now, const Tell& tell);

    // Of finished jobs. Returns the attempts that may have an output file.
    std::vector<AttemptId> erase(std::span<const JobId> ids, WallTime now);
    // Outside a transaction: gives free pages back, and clears the log of what was erased.
    void scrub();
    // On a nearly full disk the log is reused rather than grown.
    void set_frugal(bool frugal);

    // By Result.
    [[nodiscard]] const std::vector<std::uint64_t>& finished_counts() const { return finished_counts_; }
    [[nodiscard]] std::uint64_t finished_output_bytes() const { return finished_output_bytes_; }

    QueueTexts queues();
    void set_queue(const std::string& name, const OptionTexts& options);
    void forget_queue(const std::string& name);

private:
    class TicketReader;

    void load_counters();
    void set_counter(std::string_view name, std::uint64_t value);
    // The job must be finished. Returns its result.
    Result uncount(JobId id);
    Draft start_draft(Submission submission, WallTime now);
    void insert_jobs(Draft& draft, const JobGroup& group, const Commands& commands);
    void use_up(JobId last, std::optional<std::uint64_t> batch);
    // `runs` are the ids of each group.
    Receipt seal(Draft& draft, const std::vector<IdRange>& runs, WallTime now, const Tell& tell);
    void delete_jobs(IdRange ids);
    Ticket ticket_of(JobId id);
    event::Depends dependencies_of(GateId gate);
    void tell_gates(const std::set<GateId>& gates, const Tell& tell);
    void tell_failures(const std::map<JobId, IdRange>& batches, const Tell& tell);
    void tell_revived(const IdSet& ids, const Tell& tell);
    void revive(JobId id, WallTime now);

    void write(const change::Assigned& assigned, WallTime now);
    void write(const change::Offered& offered, WallTime now);
    void write(const report::Started& started, WallTime now);
    void write(const report::Signalled& signalled, WallTime now);
    void write(const report::Frozen& frozen, WallTime now);
    void write(const report::Notice& notice, WallTime now);
    void write(const change::CancelRequested& cancel, WallTime now);
    void write(const change::Resized& resized, WallTime now);
    void write(const change::Held& held, WallTime now);
    void write(const change::AttemptEnded& ended, WallTime now);
    void write(const change::Requeued& requeued, WallTime now);
    void write(const change::Finished& finished, WallTime now);
    void write(const change::Tallied& tallied, WallTime now);
    void write(const change::QueuePaused& paused, WallTime now);

    Database database_;
    Meter meter_;
    EventLog events_;
    Specs specs_;
    ClusterBook cluster_{database_};
    JobId next_job_;
    std::weak_ptr<Draft> live_draft_;
    bool has_drafts_ = true;  // or may have
    std::vector<std::uint64_t> finished_counts_;
    std::uint64_t finished_output_bytes_ = 0;
};

}  // namespace cgjob::store
