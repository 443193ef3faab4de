#include "cgjob/store/store.hpp"

#include "cgjob/store/schema.hpp"

namespace cgjob::store {

Store::Store(const std::string& path) : database_(open_store(path)), events_(database_), specs_(database_) {
    load_counters();
}

void Store::load_counters() {
    next_job_ =
        database_.value<JobId>("SELECT value FROM counters WHERE name = ?", "next_job").value_or(JobId{1});
    finished_counts_.assign(Names<Result>::all.size(), 0);
    for (auto rows = database_.query("SELECT result FROM jobs WHERE phase = ?", Phase::finished);
         rows.next();) {
        ++finished_counts_.at(rows.get<std::size_t>());
    }
}

void Store::set_counter(std::string_view name, std::uint64_t value) {
    database_.write("INSERT INTO counters VALUES(?1, ?2) ON CONFLICT DO UPDATE SET value = ?2", name, value);
}

void Store::rollback() {
    database_.rollback();
    events_ = EventLog(database_);
    specs_ = Specs(database_);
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

void Store::recover(const std::function<void(Event)>& tell) {
    auto rows = database_.query(
        "SELECT id, spec, phase, attempts, reruns_left, keeper, cancel FROM jobs WHERE phase > ?",
        Phase::finished);
    std::optional<event::Queued> run;
    SpecId known_spec;
    for (ActiveAttempt attempt; rows.next();) {
        JobId id;
        SpecId spec;
        Phase phase{};
        Ticket& ticket = attempt.ticket;
        rows.read(id, spec, phase, ticket.attempts, ticket.reruns_left, attempt.keeper, attempt.cancel);
        if (std::exchange(known_spec, spec) != spec) {
            auto row = database_.query("SELECT queue, stdin_passed, rm FROM specs WHERE id = ?", spec);
            if (row.next()) row.read(ticket.queue, ticket.stdin_passed, ticket.rm);
        }
        if (phase != Phase::queued) {
            using Stage = ActiveAttempt::Stage;
            attempt.stage = phase == Phase::assigned
                                ? Stage::assigned
                                : (phase == Phase::stopping ? Stage::stopping : Stage::running);
            tell(event::Recovered{id, attempt});
        } else if (run && run->ids.last + 1 == id && run->ticket == ticket) {
            run->ids.last = id;
        } else {
            if (run) tell(*run);
            run = {{id, id}, ticket};
        }
    }
    if (run) tell(*run);
}

Launch Store::launch_for(AttemptId id) {
    auto rows = database_.query("SELECT spec, argv FROM jobs WHERE id = ?", id.job);
    const auto spec = specs_.resolve(rows.next() ? rows.get<SpecId>() : SpecId{});
    Launch launch = plan_launch(id, rows.get<std::string>(), spec->options, spec->environment);
    launch.stdin_passed = spec->stdin_passed;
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

void Store::set_frugal(bool frugal) {
    database_.execute(fmt::format("PRAGMA wal_autocheckpoint = {}", frugal ? 1 : 1000));
}

}  // namespace cgjob::store
