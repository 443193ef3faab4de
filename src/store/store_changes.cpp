#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::store {
namespace {

JobEvent event_of(AttemptId id, WallTime time, EventKind kind, JobState state,
                  std::optional<Result> result = {}) {
    return {
        .time = time, .job = id.job, .attempt = id.number, .kind = kind, .state = state, .result = result};
}

}  // namespace

void Store::apply(const Change& change, WallTime now) {
    std::visit([&](const auto& what) { write(what, now); }, change);
}

void Store::write(const change::Assigned& assigned, WallTime) {
    database_.write(
        "UPDATE jobs SET phase = ?, attempts = ?, keeper = ?, holdings = nullif(?, x''), gated = 0, "
        "not_before = NULL WHERE id = ?",
        Phase::assigned, assigned.id.number, assigned.keeper, pack_holdings(assigned.holdings),
        assigned.id.job);
}

void Store::write(const change::Offered& offered, WallTime) {
    database_.write("DELETE FROM offers WHERE true");
    for (const IdRange ids : offered.jobs.ranges())
        database_.write("INSERT INTO offers VALUES(?, ?, ?)", ids.first, ids.last, offered.keeper);
}

void Store::write(const report::Started& started, WallTime) {
    database_.write("UPDATE jobs SET phase = ? WHERE id = ?", Phase::running, started.id.job);
    database_.write(
        "INSERT OR REPLACE INTO attempts(job, number, started_at, pid, cgroup)"
        " VALUES(?, ?, ?, nullif(?, 0), nullif(?, x''))",
        started.id.job, started.id.number, started.at, started.pid, started.cgroup);
    events_.add(event_of(started.id, started.at, EventKind::started, JobState::running));
}

void Store::write(const report::Signalled& signalled, WallTime) {
    database_.write("UPDATE jobs SET phase = ? WHERE id = ?", Phase::stopping, signalled.id.job);
    database_.write("UPDATE attempts SET signalled_at = ? WHERE job = ? AND number = ?", signalled.at,
                    signalled.id.job, signalled.id.number);
    events_.add(event_of(signalled.id, signalled.at, EventKind::stopping, JobState::stopping));
}

void Store::write(const report::Frozen& frozen, WallTime now) {
    const Phase phase = frozen.frozen ? Phase::paused : Phase::running;
    database_.write("UPDATE jobs SET phase = ? WHERE id = ?", phase, frozen.id.job);
    events_.add(
        event_of(frozen.id, now, frozen.frozen ? EventKind::paused : EventKind::resumed, state_of(phase)));
}

// A keeper repeats its notices, so only what differs is an event.
void Store::write(const report::Notice& notice, WallTime now) {
    report::Notice known;
    Phase phase{};
    {
        auto row = database_.query(
            "SELECT ready, status_text, phase FROM attempts JOIN jobs ON id = job WHERE job = ? AND number = "
            "?",
            notice.id.job, notice.id.number);
        if (!row.next()) return;
        row.read(known.ready, known.status, phase);
    }
    if (known.ready == notice.ready && known.status == notice.status) return;
    database_.write(
        "UPDATE attempts SET ready = ?, status_text = nullif(?, x'') WHERE job = ? AND number = ?",
        notice.ready, notice.status, notice.id.job, notice.id.number);
    if (known.status != notice.status) {
        JobEvent event = event_of(notice.id, now, EventKind::status, state_of(phase));
        event.text = notice.status;
        events_.add(event);
    }
    if (notice.ready && !known.ready)
        events_.add(event_of(notice.id, now, EventKind::ready, state_of(phase)));
}

void Store::write(const change::Resized& resized, WallTime) {
    database_.write("UPDATE jobs SET holdings = ? WHERE id = ?", pack_holdings(resized.holdings),
                    resized.job);
}

void Store::write(const change::Held& held, WallTime now) {
    database_.write("UPDATE jobs SET held = ? WHERE id = ?", held.held, held.last.job);
    events_.add(event_of(held.last, now, EventKind::edited, JobState::queued));
}

void Store::write(const change::CancelRequested& cancel, WallTime) {
    database_.write("UPDATE jobs SET cancel = ? WHERE id = ?", cancel.request, cancel.job);
}

void Store::write(const change::AttemptEnded& ended, WallTime now) {
    const auto& [report, verdict, output_size] = ended;
    const Ending& ending = report.ending;
    const Usage& usage = ending.usage;
    std::optional<std::int64_t> output;
    if (!report.inline_output.empty()) {
        database_.write("INSERT INTO outputs(frames) VALUES(?)", report.inline_output);
        output = database_.last_row();
    }
    // How many were left is not known of an attempt that nobody saw end.
    std::optional<std::uint32_t> leftovers;
    if (ending.exited_at) leftovers = ending.leftovers;
    database_.write("INSERT OR IGNORE INTO attempts(job, number) VALUES(?, ?)", report.id.job,
                    report.id.number);
    if (report.notice.ready || !report.notice.status.empty())
        write(report::Notice{report.id, report.notice.ready, report.notice.status}, now);
    database_.write(
        "UPDATE attempts SET started_at = coalesce(started_at, ?), signalled_at = coalesce(signalled_at, ?),"
        " exited_at = ?, finished_at = ?, result = ?, detail = nullif(?, x''), exit_code = ?, signal = ?,"
        " escalated = ?, leftovers = ?, cpu_usec = ?, memory_peak = ?, tasks_peak = ?, io_read_bytes = ?,"
        " io_write_bytes = ?, cpu_stall_usec = ?, memory_stall_usec = ?, io_stall_usec = ?, output = ?,"
        " output_in_file = ? WHERE job = ? AND number = ?",
        ending.started_at, ending.signalled_at, ending.exited_at, ending.emptied_at, verdict.result,
        verdict.detail, ending.exit_code, ending.signal, ending.escalated, leftovers, usage.cpu_usec,
        usage.memory_peak, usage.tasks_peak, usage.io_read_bytes, usage.io_write_bytes, usage.cpu_stall_usec,
        usage.memory_stall_usec, usage.io_stall_usec, output, report.output_in_file, report.id.job,
        report.id.number);
    meter_.add_to_job(report.id.job, Meter::row_bytes + verdict.detail.size() + output_size);
    if (output_size > 0) {
        database_.write("UPDATE jobs SET output_bytes = coalesce(output_bytes, 0) + ? WHERE id = ?",
                        output_size, report.id.job);
    }
}

void Store::write(const change::Requeued& requeued, WallTime now) {
    database_.write(
        "UPDATE jobs SET phase = ?, keeper = NULL, holdings = NULL, output_bytes = coalesce(output_bytes, 0),"
        " reruns_left = ?, retries_used = ?, streak = ?, not_before = ? WHERE id = ?",
        Phase::queued, requeued.reruns_left, requeued.retry.used, requeued.retry.streak, requeued.not_before,
        requeued.after.job);
    events_.add(event_of(requeued.after, now, EventKind::queued, JobState::queued, requeued.result));
}

void Store::write(const change::Finished& finished, WallTime) {
    const IdRange ids{finished.last.job, finished.last.job + (finished.count - 1)};
    // With OR FAIL and no function to call, SQLite keeps no journal of the statement. Any failure ends the
    // transaction anyway.
    database_.write(
        "UPDATE OR FAIL jobs SET phase = ?, keeper = NULL, result = ?, finished_at = ?, detail = ?"
        " WHERE id BETWEEN ? AND ?",
        Phase::finished, finished.result, finished.at,
        finished.detail.empty() ? std::nullopt : std::optional<std::string_view>(finished.detail), ids.first,
        ids.last);
    finished_counts_.at(static_cast<std::size_t>(finished.result)) += finished.count;
    if (finished.last.number > 0) {
        finished_output_bytes_ +=
            database_
                .value<std::uint64_t>("SELECT sum(output_bytes) FROM jobs WHERE id BETWEEN ? AND ?",
                                      ids.first, ids.last)
                .value_or(0);
    }
    events_.add(
        event_of(finished.last, finished.at, EventKind::finished, JobState::finished, finished.result),
        finished.count);
}

void Store::write(const change::Tallied& tallied, WallTime) {
    database_.write("INSERT INTO tallies VALUES(?1, ?2) ON CONFLICT DO UPDATE SET counts = ?2", tallied.queue,
                    pack_tally(tallied.tally));
}

void Store::write(const change::QueuePaused& paused, WallTime) {
    OptionTexts options = queues()[paused.queue];
    options["paused"] = {"true"};
    set_queue(paused.queue, options);
}

}  // namespace cgjob::store
