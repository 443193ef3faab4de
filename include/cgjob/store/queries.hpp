#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/job_record.hpp"
#include "cgjob/core/selector.hpp"
#include "cgjob/store/database.hpp"

// Reading jobs.
namespace cgjob::store {

struct JobSummary {
    JobId id;
    JobState state{};
    std::optional<Result> result;
};

// Batches that are not whole. Their jobs have rows, but no function here finds them.
std::vector<IdRange> drafted_ids(Database& database);
bool is_drafted(Database& database, JobId id);

bool queue_has_jobs(Database& database, const std::string& queue);
// The newest job, or 0.
JobId last_job(Database& database, std::optional<std::uint32_t> uid = {});
std::optional<std::uint32_t> owner_of(Database& database, JobId id);
// False for a finished job whose options or environment were lost to damage.
bool has_options(Database& database, JobId id);
std::optional<IdRange> batch_ids(Database& database, std::uint64_t batch);

// Throws Errc::no_such_job for an id or a range that the selector names and that has no job.
void require_named_jobs(Database& database, const Selector& selector);

// In id order from above `after`, until `visit` returns false. It may read, but not write or select.
void select_jobs(Database& database, const Selector& selector, JobId after,
                 const std::function<bool(const JobSummary&)>& visit);

// In id order: the active jobs, the first queued ones and the last to finish, at most `limit` in all.
std::vector<JobId> overview_jobs(Database& database, std::size_t limit);

// With the time and the bytes of output, from the first to finish, until `visit` returns false.
void for_each_finished(Database& database, const std::function<bool(JobId, WallTime, std::uint64_t)>& visit);

// Finished jobs that were submitted with `rm`.
std::vector<JobId> expendable_jobs(Database& database);

// Without the reason and the user's name.
// With an attempt, as if that had been its last; it then has no result unless that attempt has ended.
std::optional<JobRecord> read_job(Database& database, JobId id, std::optional<std::uint32_t> attempt = {});

struct StoredOutput {
    AttemptId attempt;  // numbered 0 if the job has had none
    bool complete = false;
    bool in_file = false;  // if there is such a file; an attempt under way may not have one yet
    std::string frames;
};

// Attempt 0 is the latest. Throws Errc::no_such_job.
StoredOutput read_output(Database& database, AttemptId id);

// The ids of the job's batch, if it is in one.
std::optional<IdRange> batch_around(Database& database, JobId id);

[[noreturn]] void no_such_job(JobId id);
void require_job(Database& database, JobId id);

}  // namespace cgjob::store
