#include <set>

#include "cgjob/core/range_map.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::store {
namespace {

// Long past the time that any client resends.
constexpr Duration token_life = 24h;
// More than a job makes, so that the log shrinks with the jobs.
constexpr std::uint64_t event_rows_a_job = 8;

}  // namespace

void Store::delete_jobs(IdRange ids) {
    for (auto rows = database_.query(
             "SELECT uid, sum(counted) FROM jobs WHERE id BETWEEN ? AND ? AND counted GROUP BY uid",
             ids.first, ids.last);
         rows.next();) {
        const auto uid = rows.get<std::uint32_t>();
        meter_.subtract(uid, rows.get<std::uint64_t>());
    }
    database_.write("DELETE FROM jobs WHERE id BETWEEN ? AND ?", ids.first, ids.last);
}

std::vector<AttemptId> Store::erase(std::span<const JobId> ids, WallTime now) {
    std::vector<AttemptId> files;
    std::set<SpecId> specs;
    IdSet erased;
    RangeMap<std::pair<Result, std::uint32_t>> failures;
    for (const JobId id : ids) {
        std::uint32_t uid = 0;
        {
            auto row =
                database_.query("SELECT spec, uid FROM jobs WHERE id = ? AND phase = ?", id, Phase::finished);
            if (!row.next() || erased.contains(id)) continue;
            specs.insert(row.get<SpecId>());
            row.read(uid);
        }
        if (const Result result = uncount(id); result != Result::success) failures.insert(id, {result, uid});
        for (auto rows = database_.query(
                 "SELECT number FROM attempts WHERE job = ? AND (output_in_file OR output)", id);
             rows.next();) {
            files.push_back({id, rows.get<std::uint32_t>()});
        }
        erased.insert(id);
    }
    for (const IdRange range : erased.ranges()) {
        database_.write(
            "DELETE FROM outputs WHERE id IN (SELECT output FROM attempts WHERE job BETWEEN ? AND ?)",
            range.first, range.last);
        database_.write("DELETE FROM attempts WHERE job BETWEEN ? AND ?", range.first, range.last);
        database_.write("UPDATE events SET text = NULL WHERE job BETWEEN ? AND ? AND text NOTNULL",
                        range.first, range.last);
        cluster_.erase(range);
        delete_jobs(range);
        events_.add(
            {.time = now, .job = range.first, .kind = EventKind::removed, .state = JobState::finished},
            range.size());
    }
    if (erased.empty()) return files;
    for (const IdRange range : failures.ranges()) {
        const auto [result, uid] = *failures.find(range.first);
        database_.write("INSERT INTO erased_failures VALUES(?, ?, ?, ?)", range.first, range.last, result,
                        uid);
    }
    for (const SpecId spec : specs) specs_.release(spec);
    events_.trim(erased.size() * event_rows_a_job);
    database_.write(
        "DELETE FROM requests WHERE rowid IN (SELECT rowid FROM requests ORDER BY rowid LIMIT ?) AND at < ?",
        2 * erased.size(), now - token_life);
    return files;
}

void Store::scrub() {
    // The first checkpoint frees the room that moving pages takes.
    database_.execute(
        "PRAGMA wal_checkpoint(TRUNCATE); PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)");
}

}  // namespace cgjob::store
