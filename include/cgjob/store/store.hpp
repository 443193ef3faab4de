#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cgjob/core/launch.hpp"
#include "cgjob/core/runner.hpp"
#include "cgjob/store/event_log.hpp"
#include "cgjob/store/specs.hpp"

namespace cgjob::store {

struct Receipt {
    std::optional<std::uint64_t> batch;
    JobId first;
    std::uint64_t count = 0;

    // There must be a job.
    [[nodiscard]] IdRange ids() const { return {first, first + (count - 1)}; }
};

struct Submission {
    Spec spec;
    bool is_batch = false;
    std::string token;
    // Calls its argument with each job's argv. If it throws, nothing is stored.
    std::function<void(const std::function<void(std::span<const std::string>)>&)> commands;
};

// All writes to the store. They gather in one transaction, and none is safe before `commit`.
class Store {
public:
    explicit Store(const std::string& path);
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    Database& database() { return database_; }
    EventLog& events() { return events_; }

    void commit() { database_.commit(); }
    void rollback();
    // Writes something and commits it. A commit whose sync failed may be whole in the log, where a
    // restart would find it; this one takes its place.
    bool prove_writable();

    std::optional<Receipt> receipt_for(std::uint32_t uid, const std::string& token);
    // Also returns the new jobs' ticket.
    std::pair<Receipt, Ticket> add(Submission submission, const JobOptions& options, WallTime now);
    [[nodiscard]] JobId next_job() const { return next_job_; }
    // For ids that something else still knows from an earlier store.
    void skip_ids_through(JobId id);

    void apply(const Change& change, WallTime now);
    // The events that give a new Runner every unfinished job.
    void recover(const std::function<void(Event)>& tell);
    Launch launch_for(AttemptId id);

    // Of finished jobs. Returns the attempts that may have an output file.
    std::vector<AttemptId> erase(std::span<const JobId> ids, WallTime now);
    // Outside a transaction: gives free pages back, and clears the log of what was erased.
    void scrub();
    // On a nearly full disk the log is reused rather than grown.
    void set_frugal(bool frugal);

    // By Result.
    [[nodiscard]] const std::vector<std::uint64_t>& finished_counts() const { return finished_counts_; }

    QueueTexts queues();
    void set_queue(const std::string& name, const OptionTexts& options);

private:
    void load_counters();
    void set_counter(std::string_view name, std::uint64_t value);

    void write(const change::Assigned& assigned, WallTime now);
    void write(const report::Started& started, WallTime now);
    void write(const report::Signalled& signalled, WallTime now);
    void write(const change::CancelRequested& cancel, WallTime now);
    void write(const change::AttemptEnded& ended, WallTime now);
    void write(const change::Requeued& requeued, WallTime now);
    void write(const change::Finished& finished, WallTime now);

    Database database_;
    EventLog events_;
    Specs specs_;
    JobId next_job_;
    std::vector<std::uint64_t> finished_counts_;
};

}  // namespace cgjob::store
