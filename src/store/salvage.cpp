#include "cgjob/store/salvage.hpp"

#include <unistd.h>

#include <filesystem>
#include <map>

#include "cgjob/core/range_map.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/sys/files.hpp"

namespace cgjob::store {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t page_size = 4096;
// Past a bad page the next key is tried, since few fit a page. Past many, ever longer steps find the table's
// end.
constexpr int careful_misses = 2000;
constexpr int most_misses = 3000;

void remove_store(const std::string& path) {
    for (const char* suffix : {"", "-wal", "-shm"}) fs::remove(path + suffix);
}

void copy_store(const std::string& from, const std::string& to) {
    remove_store(to);
    fs::copy_file(from, to);
    if (fs::exists(from + "-wal")) fs::copy_file(from + "-wal", to + "-wal");
}

Database open_leniently(const std::string& path) {
    Database database(path, false);
    // Without this SQLite refuses a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON");
    return database;
}

std::optional<int> readable_version(const std::string& path) {
    try {
        Database database = open_leniently(path);
        database.execute("SELECT count(*) FROM sqlite_schema; SELECT 1 FROM jobs, specs, queues LIMIT 0");
        return database.value<int>("PRAGMA user_version");
    } catch (const StorageFailure&) {
        return std::nullopt;
    }
}

// The first page lists the tables and where each begins, which is the same in every store.
void graft_first_page(const std::string& from, const std::string& onto) {
    std::string page = sys::read_file(AT_FDCWD, from).value().substr(0, page_size);
    constexpr std::size_t page_count_offset = 28;  // with 0 there, SQLite goes by the file's size
    page.replace(page_count_offset, 4, 4, '\0');
    sys::write_all(sys::open(AT_FDCWD, onto, O_WRONLY).get(), page);
}

// Reads in key order, and steps over the keys that lead to a bad page. Returns those, with the gaps around
// them.
IdSet copy_rows(Database& from, Database& to, const std::string& table) {
    const std::string key = table == "attempts" ? "job" : "rowid";
    const int columns =
        to.value<int>(fmt::format("SELECT count(*) FROM pragma_table_info('{}')", table)).value();
    std::string insert = fmt::format("INSERT OR IGNORE INTO {} VALUES(?", table);
    for (int column = 1; column < columns; ++column) insert += ", ?";
    insert += ")";
    std::int64_t next = 0;
    IdSet lost;
    JobId last_read;
    bool has_missed = false;
    for (int misses = 0; misses < most_misses;
         ++misses, next += misses < careful_misses ? 1 : 1 + next / 64) {
        bool reading = true;
        try {
            auto rows = from.query(
                fmt::format("SELECT {0}, * FROM {1} WHERE {0} >= ? ORDER BY {0}", key, table), next);
            for (; rows.next(); reading = true) {
                const auto found = rows.get<std::int64_t>();
                if (found > next) {
                    next = found;
                    misses = 0;
                }
                const JobId id{static_cast<std::uint64_t>(found)};
                if (std::exchange(has_missed, false) && last_read + 1 < id)
                    lost.insert({last_read + 1, id - 1});
                last_read = id;
                reading = false;
                Rows row = to.query(insert);
                row.bind_rest_of(rows);
                row.next();
            }
            break;
        } catch (const StorageFailure&) {
            if (!reading) throw;
            has_missed = true;
        }
    }
    if (has_missed && last_read < max_job_id) lost.insert({last_read + 1, max_job_id});
    return lost;
}

// No job may run as if a lost one had succeeded.
void record_lost_jobs(Database& database, IdSet ids) {
    ids.erase(
        {database.value<JobId>("SELECT value FROM counters WHERE name = ?", "next_job").value(), max_job_id});
    for (auto rows = database.query("SELECT first, last FROM erased_failures UNION ALL"
                                    " SELECT job, job + count - 1 FROM events WHERE kind = ?",
                                    EventKind::removed);
         rows.next();)
        ids.erase({rows.get<JobId>(), rows.get<JobId>()});
    for (const IdRange range : ids.ranges())
        database.write("INSERT INTO erased_failures VALUES(?, ?, ?, NULL)", range.first, range.last,
                       Result::interrupted);
}

// A job that cannot run as it was submitted must not run at all.
void mend(Database& database, JobId highest_seen, WallTime now) {
    database.write(
        "UPDATE jobs SET phase = ?1, result = ?2, finished_at = ?3 WHERE phase != ?1 AND spec NOT IN"
        " (SELECT specs.id FROM specs JOIN environments ON environments.id = environment)"
        " OR phase NOT BETWEEN ?1 AND ?4 OR phase = ?1 AND coalesce(result, -1) NOT BETWEEN 0 AND ?5",
        Phase::finished, Result::interrupted, now, Phase::queued, Names<Result>::all.size() - 1);
    // Slurm may have one whose array is lost, so it must not be submitted again.
    database.write(
        "UPDATE jobs SET phase = ?1, result = ?2, finished_at = ?3, keeper = NULL WHERE phase > ?1 AND "
        "keeper = 0"
        " AND (id, attempts) NOT IN (SELECT job, number FROM cluster_attempts JOIN cluster_arrays "
        "USING(token))",
        Phase::finished, Result::interrupted, now);
    database.write("DELETE FROM attempts WHERE job NOT IN (SELECT id FROM jobs)");
    // A number that is free would be given to another job's environment, options or output.
    database.write("UPDATE specs SET environment = 0 WHERE environment NOT IN (SELECT id FROM environments)");
    database.write("UPDATE jobs SET spec = 0 WHERE spec NOT IN (SELECT id FROM specs)");
    database.write(
        "UPDATE attempts SET output = NULL, detail = ? WHERE output NOT IN (SELECT id FROM outputs)",
        "its output was lost when the store was damaged");
    database.write("DELETE FROM outputs WHERE id NOT IN (SELECT output FROM attempts WHERE output NOTNULL)");
    constexpr std::string_view raise =
        "INSERT INTO counters VALUES(?1, ?2 + 1) ON CONFLICT DO UPDATE SET value = max(value, ?2 + 1)";
    for (const char* highest : {"SELECT max(id) FROM jobs", "SELECT max(job + count - 1) FROM events",
                                "SELECT max(last) FROM drafts"}) {
        highest_seen = std::max(highest_seen, database.value<JobId>(highest).value_or(JobId{}));
    }
    database.write(raise, "next_job", highest_seen);
    database.write(raise, "next_batch",
                   database.value<std::uint64_t>("SELECT max(batch) FROM specs").value_or(0));
}

}  // namespace

Salvaged salvage(const std::string& path, JobId highest_seen, WallTime now) {
    if (!fs::exists(path)) fail(Errc::invalid_argument, "there is no store {}", path);
    const std::string scratch = path + ".scratch";
    const std::string rebuilt = path + ".rebuilt";
    create_store(rebuilt);
    copy_store(path, scratch);
    if (!readable_version(scratch)) {
        copy_store(path, scratch);
        graft_first_page(rebuilt, scratch);
    }
    if (const auto version = readable_version(scratch); version > schema_version()) {
        remove_store(scratch);
        remove_store(rebuilt);
        fail(Errc::newer_store, "the store {} is from a newer release of cgjob; salvage it with that", path);
    }

    Salvaged salvaged{.damaged_copy = fmt::format("{}.damaged-{}", path, now.time_since_epoch() / 1s)};
    {
        Database from = open_leniently(scratch);
        Database to(rebuilt, false);
        std::vector<std::string> tables;
        for (auto rows = to.query("SELECT name FROM sqlite_schema WHERE type = 'table'"); rows.next();) {
            tables.push_back(rows.get<std::string>());
        }
        to.execute("BEGIN");
        std::map<std::string, IdSet> lost;
        for (const auto& table : tables) lost[table] = copy_rows(from, to, table);
        mend(to, highest_seen, now);
        record_lost_jobs(to, lost.at("jobs"));
        to.commit();
        salvaged.jobs = to.value<std::uint64_t>("SELECT count(*) FROM jobs").value_or(0);
    }
    // There is a store at every moment, so that a crash here cannot make the next start an empty one.
    fs::create_hard_link(path, salvaged.damaged_copy);
    if (fs::exists(path + "-wal")) fs::rename(path + "-wal", salvaged.damaged_copy + "-wal");
    fs::rename(rebuilt, path);
    fs::remove(path + "-shm");
    remove_store(scratch);
    sync();
    return salvaged;
}

}  // namespace cgjob::store
