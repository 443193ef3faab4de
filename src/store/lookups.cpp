#include "cgjob/store/lookups.hpp"

#include "cgjob/core/packed.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/store/schema.hpp"

namespace cgjob::store {

CommandDigest::CommandDigest() : sum_(g_checksum_new(G_CHECKSUM_SHA256), g_checksum_free) {}

void CommandDigest::add(std::span<const std::string> argv) {
    const std::string bytes = fmt::format("{}:{}", argv.size(), pack(argv));
    g_checksum_update(sum_.get(), reinterpret_cast<const guchar*>(bytes.data()),
                      static_cast<gssize>(bytes.size()));
}

std::string CommandDigest::text() const {
    return g_checksum_get_string(sum_.get());
}

std::optional<Keyed> find_keyed(Database& database, std::uint32_t uid, const std::string& key) {
    // A graph's job has a key of its own, where all the jobs of a map share one.
    auto row = database.query(
        "SELECT batch, min(jobs.id), max(jobs.id), command_digest FROM specs JOIN jobs ON spec = specs.id"
        " WHERE specs.uid = ? AND key = ? GROUP BY key",
        uid, key);
    if (!row.next()) return std::nullopt;
    Keyed keyed;
    row.read(keyed.receipt.batch, keyed.receipt.first);
    keyed.receipt.count = IdRange{keyed.receipt.first, row.get<JobId>()}.size();
    row.read(keyed.command_digest);
    return keyed;
}

std::optional<JobId> find_singleton(Database& database, std::uint32_t uid, const std::string& name,
                                    std::optional<std::uint64_t> batch) {
    return database.value<JobId>(
        "SELECT jobs.id FROM specs CROSS JOIN jobs INDEXED BY jobs_by_spec ON spec = specs.id"
        " WHERE specs.uid = ? AND singleton = ? AND phase != ? AND coalesce(batch != ?, 1)",
        uid, name, Phase::finished, batch);
}

std::optional<JobId> SingletonRivals::of(JobId id) {
    const auto own = store_.spec_of(id);
    if (own->options.singleton.empty()) return std::nullopt;
    if (!batch_ || batch_ != own->spec.batch || singleton_ != own->options.singleton) {
        batch_ = own->spec.batch;
        singleton_ = own->options.singleton;
        rival_ = find_singleton(store_.database(), own->spec.uid, singleton_, batch_);
    }
    return rival_;
}

bool keep_own_jobs(Database& database, std::uint32_t uid, IdSet& ids) {
    bool any_own = false;
    for (const IdRange range : ids.ranges()) {
        // A batch is one user's, so only its first job is read.
        for (JobId next = range.first; next <= range.last;) {
            auto row = database.query(
                "SELECT jobs.id, coalesce(batches.last, jobs.id), jobs.uid FROM jobs"
                " CROSS JOIN specs ON specs.id = spec LEFT JOIN batches ON batches.id = batch"
                " WHERE jobs.id BETWEEN ? AND ? ORDER BY jobs.id LIMIT 1",
                next, range.last);
            if (!row.next()) break;
            const IdRange run{row.get<JobId>(), row.get<JobId>()};
            const bool is_own = row.get<std::uint32_t>() == uid;
            if (!is_own) ids.erase(run);
            any_own = any_own || is_own;
            next = run.last + 1;
        }
        auto rows = database.query(
            "SELECT first, last FROM erased_failures WHERE uid != ?3 AND first BETWEEN"
            " coalesce((SELECT max(first) FROM erased_failures WHERE first <= ?1), 0) AND ?2",
            range.first, range.last, uid);
        while (rows.next()) ids.erase({rows.get<JobId>(), rows.get<JobId>()});
    }
    return any_own;
}

}  // namespace cgjob::store
