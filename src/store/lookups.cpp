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

}  // namespace cgjob::store
