#include "cgjob/store/meter.hpp"

namespace cgjob::store {

void Meter::add(std::uint32_t uid, std::uint64_t bytes) {
    if (bytes == 0) return;
    totals_.reset();
    database_->write("INSERT INTO accounts VALUES(?1, ?2) ON CONFLICT DO UPDATE SET bytes = bytes + ?2", uid,
                     bytes);
}

void Meter::add_to_job(JobId job, std::uint64_t bytes) {
    // Whoever has a job that counts has an account.
    if (!enabled_ || (totals_ && totals_->empty())) return;
    const auto uid = database_->value<std::uint32_t>("SELECT uid FROM jobs WHERE id = ?", job).value_or(0);
    if (countable(uid, bytes) == 0) return;
    database_->write("UPDATE jobs SET counted = counted + ? WHERE id = ?", bytes, job);
    add(uid, bytes);
}

void Meter::subtract(std::uint32_t uid, std::uint64_t bytes) {
    if (bytes == 0) return;
    totals_.reset();
    database_->write("UPDATE accounts SET bytes = max(0, bytes - ?) WHERE uid = ?", bytes, uid);
}

Meter::Totals Meter::totals() {
    if (totals_) return *totals_;
    Totals all;
    for (auto rows = database_->query("SELECT uid, bytes FROM accounts"); rows.next();) {
        const auto uid = rows.get<std::uint32_t>();
        all[uid] = rows.get<std::uint64_t>();
    }
    return totals_.emplace(std::move(all));
}

}  // namespace cgjob::store
