#include "cgjob/store/schema.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "cgjob/sys/fd.hpp"

namespace cgjob::store {
namespace {

// Entry N takes a store from version N to N+1. A released entry never changes. Times are microseconds
// since the epoch; enums are numbers; argv, variables and options are packed (core/packed.hpp).
//
//   counters      the next job and batch ids, which are never reused
//   environments  shared by every spec that has the same
//   specs         the options that jobs were submitted with, shared by a batch
//   jobs          `keeper` is the incarnation that its latest attempt was assigned to, or 0 for Slurm;
//                 `gated` is whether it has yet to pass its dependencies; `output_bytes` is never NULL while
//                 it waits for a retry
//   attempts      `output` is its row of `outputs`, if it printed little
//   events        a row with a count above 1 stands for as many events, of jobs with consecutive ids
//   requests      what a submission's token was answered
//   queues        the settings that were stored, which win over the config's
//   erased_failures  ids that are gone and had not succeeded, so that nothing runs as if they had; `uid` is
//                 NULL for those that were lost to damage
//   accounts      the sum of `counted` over each user's jobs and specs
//   offers        queued jobs that a keeper may start without another commit
//   drafts        the ids of a large batch that is still being written; until then its jobs do not exist
//   tallies       results since a queue was last idle, and failures in a row
//   cluster_arrays    job arrays that Slurm or the spool may still have; `slurm_id` is NULL until it is known
//   cluster_attempts  an attempt's place in one; `token` is NULL once the array is gone
constexpr std::array migrations = {R"sql(
CREATE TABLE counters(name BLOB PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE environments(id INTEGER PRIMARY KEY, digest INTEGER NOT NULL, variables BLOB NOT NULL);
CREATE INDEX environments_by_digest ON environments(digest);
CREATE TABLE specs(id INTEGER PRIMARY KEY, environment INTEGER NOT NULL, uid INTEGER NOT NULL,
 batch INTEGER, queue BLOB NOT NULL, name BLOB, rm INTEGER NOT NULL, stdin_passed INTEGER NOT NULL,
 is_on_idle INTEGER NOT NULL, key BLOB, command_digest BLOB, singleton BLOB, counted INTEGER NOT NULL,
 options BLOB NOT NULL);
CREATE INDEX specs_by_key ON specs(uid, key) WHERE key NOTNULL;
CREATE INDEX specs_by_singleton ON specs(uid, singleton) WHERE singleton NOTNULL;
CREATE INDEX specs_by_environment ON specs(environment);
CREATE TABLE batches(id INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL);
CREATE TABLE jobs(id INTEGER PRIMARY KEY, spec INTEGER NOT NULL, submitted_at INTEGER NOT NULL,
 phase INTEGER NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, reruns_left INTEGER NOT NULL, keeper INTEGER,
 cancel INTEGER NOT NULL DEFAULT 0, result INTEGER, finished_at INTEGER, held INTEGER NOT NULL,
 not_before INTEGER, gated INTEGER NOT NULL DEFAULT 1, retries_used INTEGER NOT NULL DEFAULT 0,
 streak INTEGER NOT NULL DEFAULT 0, output_bytes INTEGER, holdings BLOB, detail BLOB, uid INTEGER NOT NULL,
 counted INTEGER NOT NULL, argv BLOB NOT NULL);
CREATE INDEX jobs_by_phase ON jobs(phase, finished_at, result, output_bytes);
CREATE INDEX jobs_by_spec ON jobs(spec);
CREATE INDEX failed_jobs ON jobs(id) WHERE result != 0;
CREATE TABLE attempts(job INTEGER NOT NULL, number INTEGER NOT NULL, started_at INTEGER, pid INTEGER,
 cgroup BLOB, signalled_at INTEGER, exited_at INTEGER, finished_at INTEGER, result INTEGER, detail BLOB,
 exit_code INTEGER, signal INTEGER, escalated INTEGER, leftovers INTEGER, cpu_usec INTEGER,
 memory_peak INTEGER, tasks_peak INTEGER, io_read_bytes INTEGER, io_write_bytes INTEGER,
 cpu_stall_usec INTEGER, memory_stall_usec INTEGER, io_stall_usec INTEGER, ready INTEGER, status_text BLOB,
 output INTEGER, output_in_file INTEGER, PRIMARY KEY(job, number)) WITHOUT ROWID;
CREATE TABLE outputs(id INTEGER PRIMARY KEY, frames BLOB NOT NULL);
CREATE TABLE events(number INTEGER PRIMARY KEY, count INTEGER NOT NULL, at INTEGER NOT NULL,
 job INTEGER NOT NULL, attempt INTEGER NOT NULL, kind INTEGER NOT NULL, state INTEGER NOT NULL,
 result INTEGER, text BLOB);
CREATE INDEX events_with_text ON events(job) WHERE text NOTNULL;
CREATE TABLE requests(uid INTEGER NOT NULL, token BLOB NOT NULL, at INTEGER NOT NULL, batch INTEGER,
 first INTEGER NOT NULL, count INTEGER NOT NULL, graph_ids BLOB NOT NULL, UNIQUE(uid, token));
CREATE TABLE queues(name BLOB PRIMARY KEY, options BLOB NOT NULL);
CREATE TABLE erased_failures(first INTEGER PRIMARY KEY, last INTEGER NOT NULL, result INTEGER NOT NULL, uid INTEGER);
CREATE TABLE accounts(uid INTEGER PRIMARY KEY, bytes INTEGER NOT NULL);
CREATE TABLE offers(first INTEGER PRIMARY KEY, last INTEGER NOT NULL, keeper INTEGER NOT NULL);
CREATE TABLE drafts(first INTEGER PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE tallies(queue BLOB PRIMARY KEY, counts BLOB NOT NULL);
CREATE TABLE cluster_arrays(token BLOB PRIMARY KEY, uid INTEGER NOT NULL, slurm_id INTEGER,
 single INTEGER NOT NULL, poll_interval INTEGER NOT NULL, spool BLOB NOT NULL, shim BLOB NOT NULL,
 arguments BLOB NOT NULL);
CREATE TABLE cluster_attempts(job INTEGER NOT NULL, number INTEGER NOT NULL, token BLOB, task INTEGER NOT NULL,
 slurm_id INTEGER, single INTEGER, node BLOB, UNIQUE(job, number));
CREATE INDEX cluster_attempts_by_token ON cluster_attempts(token) WHERE token NOTNULL;
)sql"};

// Reading a larger one whole would delay the start. Its damage is found when it is met.
constexpr off_t largest_checked_store = 64 << 20;

void migrate(Database& database, int from) {
    for (int version = from; version < schema_version(); ++version) {
        database.execute(
            fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", migrations.at(version), version + 1));
    }
}

[[noreturn]] void report_damage(const std::string& path, std::string_view reason) {
    throw StorageFailure({Errc::bad_store, fmt::format("the store {} is damaged: {}", path, reason)});
}

}  // namespace

JobState state_of(Phase phase) {
    switch (phase) {
        case Phase::finished:
            return JobState::finished;
        case Phase::stopping:
            return JobState::stopping;
        case Phase::paused:
            return JobState::paused;
        case Phase::running:
            return JobState::running;
        case Phase::assigned:
        case Phase::queued:
            break;
    }
    return JobState::queued;
}

int schema_version() {
    return migrations.size();
}

void create_store(const std::string& path) {
    const std::string draft = path + ".new";
    // SQLite would apply a log that is left from another store.
    for (const auto& stale : {draft, path + "-wal", path + "-shm"}) unlink(stale.c_str());
    {
        Database database(draft, true);
        database.execute("PRAGMA journal_mode = MEMORY; PRAGMA auto_vacuum = INCREMENTAL");
        migrate(database, 0);
    }
    sys::check(rename(draft.c_str(), path.c_str()), "make {}", path);
    const sys::Fd folder = sys::open(AT_FDCWD, path.substr(0, path.rfind('/') + 1) + ".", O_DIRECTORY);
    sys::check(fsync(folder.get()), "sync the folder of {}", path);
}

Database open_store(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) < 0) {
        if (errno != ENOENT) sys::check(-1, "examine {}", path);
        create_store(path);
    } else if (status.st_size == 0) {
        // Opening it would delete its log.
        report_damage(path, "it is empty");
    }
    Database database(path, false);
    const int version = database.value<int>("PRAGMA user_version").value_or(0);
    if (version <= 0) report_damage(path, "it has no schema version");
    if (version > schema_version()) {
        fail(
            Errc::newer_store,
            "the store {} has version {}, from a newer release of cgjob than this one, which reads up to {}. "
            "Install that release again, or move the store away",
            path, version, schema_version());
    }
    if (status.st_size <= largest_checked_store) {
        const auto finding = database.value<std::string>("PRAGMA quick_check(1)").value_or("");
        if (finding != "ok") report_damage(path, finding.substr(finding.rfind('\n') + 1));
    }
    database.trust();
    database.execute(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
        "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608");
    migrate(database, version);
    return database;
}

}  // namespace cgjob::store
