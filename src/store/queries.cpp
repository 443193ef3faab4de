#include "cgjob/store/queries.hpp"

#include <algorithm>

#include "cgjob/core/packed.hpp"
#include "cgjob/core/resources.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/store/cluster_book.hpp"
#include "cgjob/store/schema.hpp"

namespace cgjob::store {
namespace {

void add_ids(Rows rows, std::vector<JobId>& ids) {
    while (rows.next()) ids.push_back(rows.get<JobId>());
}

}  // namespace

void no_such_job(JobId id) {
    fail(Errc::no_such_job, "there is no job {}; `cgjob list --all` shows them all", id);
}

void require_job(Database& database, JobId id) {
    if (id > max_job_id || !owner_of(database, id) || is_drafted(database, id)) no_such_job(id);
}

std::vector<JobId> overview_jobs(Database& database, std::size_t limit) {
    constexpr std::string_view waiting =
        "SELECT id FROM jobs WHERE phase = ? ORDER BY finished_at, result, output_bytes, id LIMIT ?";
    std::vector<JobId> ids;
    add_ids(database.query("SELECT id FROM jobs WHERE phase > ? AND phase < ? LIMIT ?", Phase::finished,
                           Phase::queued, limit),
            ids);
    const std::size_t room = limit - ids.size();
    std::vector<JobId> queued;
    add_ids(database.query(waiting, Phase::queued, room), queued);
    std::erase_if(queued, [&](JobId id) { return is_drafted(database, id); });
    // Queued and finished jobs share the room, and each may have what the other leaves.
    add_ids(database.query("SELECT id FROM jobs WHERE phase = ? ORDER BY finished_at DESC LIMIT ?",
                           Phase::finished, room - std::min(queued.size(), (room + 1) / 2)),
            ids);
    queued.resize(std::min(queued.size(), limit - ids.size()));
    ids.insert(ids.end(), queued.begin(), queued.end());
    std::sort(ids.begin(), ids.end());
    return ids;
}

void for_each_finished(Database& database, const std::function<bool(JobId, WallTime, std::uint64_t)>& visit) {
    auto rows =
        database.query("SELECT id, finished_at, output_bytes FROM jobs WHERE phase = ? ORDER BY finished_at",
                       Phase::finished);
    while (rows.next()) {
        const auto id = rows.get<JobId>();
        const auto finished_at = rows.get<WallTime>();
        if (!visit(id, finished_at, rows.get<std::uint64_t>())) return;
    }
}

bool has_options(Database& database, JobId id) {
    return database
        .value<bool>(
            "SELECT 1 FROM jobs JOIN specs ON specs.id = spec WHERE jobs.id = ? AND environment != 0", id)
        .has_value();
}

std::vector<JobId> expendable_jobs(Database& database) {
    std::vector<JobId> ids;
    add_ids(database.query("SELECT id FROM jobs WHERE spec IN (SELECT id FROM specs WHERE rm) AND +phase = ?",
                           Phase::finished),
            ids);
    return ids;
}

std::optional<JobRecord> read_job(Database& database, JobId id, std::optional<std::uint32_t> attempt) {
    // A job that is queued again, or was cancelled while it was, shows nothing of its earlier attempt.
    auto row = database.query(
        "SELECT iif(?2 ISNULL, phase, ?3), argv, options, jobs.uid, name, queue, batch, submitted_at,"
        " iif(?2 ISNULL, jobs.result, attempts.result), coalesce(?2, attempts),"
        " iif(?2 ISNULL, jobs.finished_at, attempts.finished_at), coalesce(attempts.detail, iif(?2 ISNULL, "
        "jobs.detail, NULL)),"
        " exit_code, signal, cgroup, pid, started_at, signalled_at, exited_at, escalated, leftovers, "
        "cpu_usec,"
        " memory_peak, tasks_peak, io_read_bytes, io_write_bytes, cpu_stall_usec, memory_stall_usec, "
        "io_stall_usec,"
        " ready, status_text, iif(coalesce(?2, attempts) = attempts, holdings, NULL), job NOTNULL"
        " FROM jobs LEFT JOIN specs ON specs.id = spec LEFT JOIN attempts ON job = jobs.id AND number = "
        "coalesce(?2, attempts)"
        " AND (?2 NOTNULL OR attempts.finished_at IS jobs.finished_at) WHERE jobs.id = ?1",
        id, attempt, Phase::finished);
    if (!row.next() || is_drafted(database, id)) return std::nullopt;
    JobRecord job{.id = id};
    const auto phase = row.get<Phase>();
    job.state = state_of(phase);
    bool on_cluster = false;
    const auto argv = row.get<std::string>();
    const auto options = row.get<std::string>();
    job.stored_bytes = argv.size() + options.size();
    job.argv.words = unpack(argv);
    for_each_packed(options, [&](std::string_view option) {
        on_cluster = on_cluster || option.starts_with(on_cluster_option);
        if (option.starts_with("cwd=")) job.cwd.bytes = option.substr(4);
        if (option.starts_with("priority="))
            job.priority =
                static_cast<std::int32_t>(parse_integer(option.substr(9), INT32_MIN, INT32_MAX).value_or(0));
    });
    row.read(job.uid, job.name, job.queue, job.batch, job.submitted_at, job.result, job.attempt,
             job.finished_at, job.detail, job.exit_code, job.signal, job.cgroup, job.pid, job.started_at,
             job.signalled_at, job.exited_at, job.escalated, job.leftovers, job.usage.cpu_usec,
             job.usage.memory_peak, job.usage.tasks_peak, job.usage.io_read_bytes, job.usage.io_write_bytes,
             job.usage.cpu_stall_usec, job.usage.memory_stall_usec, job.usage.io_stall_usec, job.ready,
             job.status_text);
    job.resources = describe(unpack_holdings(row.get<std::string>()));
    const bool shows_an_attempt = phase == Phase::finished ? row.get<bool>() : phase != Phase::queued;
    if (attempt || (on_cluster && shows_an_attempt)) read_placement(database, job);
    return job;
}

StoredOutput read_output(Database& database, AttemptId id) {
    auto job = database.query("SELECT phase, attempts FROM jobs WHERE id = ?", id.job);
    if (!job.next() || is_drafted(database, id.job)) no_such_job(id.job);
    const bool finished = job.get<Phase>() == Phase::finished;
    const auto attempts = job.get<std::uint32_t>();
    StoredOutput output{.attempt = {id.job, id.number != 0 ? id.number : attempts}};
    auto row = database.query(
        "SELECT output_in_file, frames FROM attempts LEFT JOIN outputs ON outputs.id = output"
        " WHERE job = ? AND number = ? AND finished_at NOTNULL",
        id.job, output.attempt.number);
    if (row.next()) {
        output.complete = true;
        row.read(output.in_file, output.frames);
    } else if (finished && output.attempt.number > attempts) {
        fail(Errc::invalid_argument, "job {} has no attempt {}; it had {}", id.job, id.number, attempts);
    } else {
        output.complete = finished;
        output.in_file = output.attempt.number != 0;
    }
    return output;
}

std::optional<IdRange> batch_around(Database& database, JobId id) {
    const auto batch = database.value<std::uint64_t>(
        "SELECT batch FROM jobs JOIN specs ON specs.id = spec WHERE jobs.id = ?", id);
    return batch ? batch_ids(database, *batch) : std::nullopt;
}

}  // namespace cgjob::store
