#include "cgjob/store/store.hpp"

#include "cgjob/store/queries.hpp"
#include "cgjob/store/schema.hpp"

namespace cgjob::store {

Store::Store(const std::string& path)
    : database_(open_store(path)), meter_(database_), events_(database_, meter_), specs_(database_, meter_) {
    load_counters();
}

void Store::load_counters() {
    next_job_ =
        database_.value<JobId>("SELECT value FROM counters WHERE name = ?", "next_job").value_or(JobId{1});
    finished_counts_.assign(Names<Result>::all.size(), 0);
    finished_output_bytes_ = 0;
    for (auto rows =
             database_.query("SELECT result, output_bytes FROM jobs WHERE phase = ?", Phase::finished);
         rows.next();) {
        ++finished_counts_.at(rows.get<std::size_t>());
        finished_output_bytes_ += rows.get<std::uint64_t>();
    }
}

Result Store::uncount(JobId id) {
    auto row = database_.query("SELECT result, output_bytes FROM jobs WHERE id = ?", id);
    if (!row.next()) no_such_job(id);
    const auto result = row.get<Result>();
    --finished_counts_.at(static_cast<std::size_t>(result));
    finished_output_bytes_ -= row.get<std::uint64_t>();
    return result;
}

void Store::set_counter(std::string_view name, std::uint64_t value) {
    database_.write("INSERT INTO counters VALUES(?1, ?2) ON CONFLICT DO UPDATE SET value = ?2", name, value);
}

void Store::rollback() {
    database_.rollback();
    meter_.rolled_back();
    events_ = EventLog(database_, meter_);
    specs_ = Specs(database_, meter_);
    has_drafts_ = true;
    load_counters();
}

bool Store::prove_writable() {
    try {
        // On a full disk, a log that is emptied first has room where one that must grow has none.
        database_.execute("PRAGMA wal_checkpoint(RESTART)");
    } catch (const StorageFailure&) {
        // The write below may succeed all the same.
    }
    try {
        database_.write("INSERT INTO counters VALUES(?, 1) ON CONFLICT DO UPDATE SET value = value + 1",
                        "write_failures");
        commit();
        return true;
    } catch (const StorageFailure&) {
        database_.rollback();
        return false;
    }
}

void Store::skip_ids_through(JobId id) {
    if (id < next_job_) return;
    next_job_ = id + 1;
    set_counter("next_job", next_job_.value);
}

std::shared_ptr<const Specs::Resolved> Store::spec_of(JobId id) {
    const auto spec = database_.value<SpecId>("SELECT spec FROM jobs WHERE id = ?", id);
    if (!spec) no_such_job(id);
    return specs_.resolve(*spec);
}

Launch Store::launch_for(AttemptId id, std::span<const std::string> resource_variables) {
    auto rows = database_.query("SELECT spec, argv FROM jobs WHERE id = ?", id.job);
    const auto spec = specs_.resolve(rows.next() ? rows.get<SpecId>() : SpecId{});
    Launch launch = plan_launch(id, rows.get<std::string>(), spec->options,
                                with_variables(spec->environment, resource_variables));
    launch.stdin_passed = spec->spec.stdin_passed;
    return launch;
}

QueueTexts Store::queues() {
    QueueTexts all;
    for (auto rows = database_.query("SELECT name, options FROM queues"); rows.next();) {
        auto& options = all[rows.get<std::string>()];
        options = unpack_options(rows.get<std::string>());
    }
    return all;
}

void Store::set_queue(const std::string& name, const OptionTexts& options) {
    database_.write("INSERT OR REPLACE INTO queues VALUES(?, ?)", name, pack_options(options));
}

void Store::forget_queue(const std::string& name) {
    database_.write("DELETE FROM queues WHERE name = ?", name);
}

void Store::set_frugal(bool frugal) {
    database_.execute(fmt::format("PRAGMA wal_autocheckpoint = {}", frugal ? 1 : 1000));
}

}  // namespace cgjob::store
