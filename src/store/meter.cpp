#include "cgjob/store/meter.hpp"

namespace cgjob::store {

void Meter::add(std::uint32_t uid, std::uint64_t bytes) {
    if (bytes > 0)
        database_->write("INSERT INTO accounts VALUES(?1, ?2) ON CONFLICT DO UPDATE SET bytes = bytes + ?2",
                         uid, bytes);
}

void Meter::add_to_job(JobId job, std::uint64_t bytes) {
    if (!enabled_) return;
    const auto uid = database_->value<std::uint32_t>("SELECT uid FROM jobs WHERE id = ?", job).value_or(0);
    if (countable(uid, bytes) == 0) return;
    database_->write("UPDATE jobs SET counted = counted + ? WHERE id = ?", bytes, job);
    add(uid, bytes);
}

void Meter::subtract(std::uint32_t uid, std::uint64_t bytes) {
    if (bytes > 0)
        database_->write("UPDATE accounts SET bytes = max(0, bytes - ?) WHERE uid = ?", bytes, uid);
}

std::map<std::uint32_t, std::uint64_t> Meter::totals() {
    std::map<std::uint32_t, std::uint64_t> all;
    for (auto rows = database_->query("SELECT uid, bytes FROM accounts"); rows.next();) {
        const auto uid = rows.get<std::uint32_t>();
        all[uid] = rows.get<std::uint64_t>();
    }
    return all;
}

}  // namespace cgjob::store
