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
    database_.write("UPDATE jobs SET phase = ?, attempts = ?, keeper = ? WHERE id = ?", Phase::assigned,
                    assigned.id.number, assigned.keeper, assigned.id.job);
}

void Store::write(const report::Started& started, WallTime) {
    database_.write("UPDATE jobs SET phase = ? WHERE id = ?", Phase::running, started.id.job);
    database_.write(
        "INSERT OR REPLACE INTO attempts(job, number, started_at, pid, cgroup) VALUES(?, ?, ?, ?, ?)",
        started.id.job, started.id.number, started.at, started.pid, started.cgroup);
    events_.add(event_of(started.id, started.at, EventKind::started, JobState::running));
}

void Store::write(const report::Signalled& signalled, WallTime) {
    database_.write("UPDATE jobs SET phase = ? WHERE id = ?", Phase::stopping, signalled.id.job);
    database_.write("UPDATE attempts SET signalled_at = ? WHERE job = ? AND number = ?", signalled.at,
                    signalled.id.job, signalled.id.number);
    events_.add(event_of(signalled.id, signalled.at, EventKind::stopping, JobState::stopping));
}

void Store::write(const change::CancelRequested& cancel, WallTime) {
    database_.write("UPDATE jobs SET cancel = ? WHERE id = ?", cancel.request, cancel.job);
}

void Store::write(const change::AttemptEnded& ended, WallTime) {
    const auto& [report, verdict] = ended;
    const Ending& ending = report.ending;
    std::optional<std::int64_t> output;
    if (!report.inline_output.empty()) {
        database_.write("INSERT INTO outputs(frames) VALUES(?)", report.inline_output);
        output = database_.last_row();
    }
    // How many were left is not known of an attempt that nobody saw end.
    const auto leftovers = ending.exited_at ? std::optional(ending.leftovers) : std::nullopt;
    database_.write("INSERT OR IGNORE INTO attempts(job, number) VALUES(?, ?)", report.id.job,
                    report.id.number);
    database_.write(
        "UPDATE attempts SET started_at = coalesce(started_at, ?), signalled_at = coalesce(signalled_at, ?),"
        " exited_at = ?, finished_at = ?, result = ?, detail = nullif(?, x''), exit_code = ?, signal = ?,"
        " escalated = ?, leftovers = ?, cpu_usec = ?, memory_peak = ?, output = ?, output_in_file = ?"
        " WHERE job = ? AND number = ?",
        ending.started_at, ending.signalled_at, ending.exited_at, ending.emptied_at, verdict.result,
        verdict.detail, ending.exit_code, ending.signal, ending.escalated, leftovers, ending.usage.cpu_usec,
        ending.usage.memory_peak, output, report.output_in_file, report.id.job, report.id.number);
}

void Store::write(const change::Requeued& requeued, WallTime now) {
    database_.write("UPDATE jobs SET phase = ?, keeper = NULL, reruns_left = ? WHERE id = ?", Phase::queued,
                    requeued.reruns_left, requeued.after.job);
    events_.add(event_of(requeued.after, now, EventKind::queued, JobState::queued, requeued.result));
}

void Store::write(const change::Finished& finished, WallTime) {
    database_.write("UPDATE jobs SET phase = ?, keeper = NULL, result = ?, finished_at = ? WHERE id = ?",
                    Phase::finished, finished.result, finished.at, finished.last.job);
    ++finished_counts_.at(static_cast<std::size_t>(finished.result));
    events_.add(
        event_of(finished.last, finished.at, EventKind::finished, JobState::finished, finished.result));
}

}  // namespace cgjob::store
