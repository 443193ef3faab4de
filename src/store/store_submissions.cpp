#include "cgjob/core/capacity.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/core/retry.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::store {

std::optional<Receipt> Store::receipt_for(std::uint32_t uid, const std::string& token) {
    auto rows = database_.query(
        "SELECT batch, first, count, graph_ids FROM requests WHERE uid = ? AND token = ?", uid, token);
    if (!rows.next()) return std::nullopt;
    Receipt receipt;
    rows.read(receipt.batch, receipt.first, receipt.count);
    for (const auto& id : unpack(rows.get<std::string>())) receipt.graph_ids.push_back({std::stoull(id)});
    return receipt;
}

Draft Store::start_draft(Submission submission, WallTime now) {
    Receipt receipt{.first = next_job_, .graph_ids = std::move(submission.graph_ids)};
    if (submission.is_batch)
        receipt.batch =
            database_.value<std::uint64_t>("SELECT value FROM counters WHERE name = ?", "next_batch")
                .value_or(1);
    for (JobGroup& group : submission.groups) group.spec.batch = receipt.batch;
    return {std::move(submission), now, std::move(receipt)};
}

void Store::insert_jobs(Draft& draft, const JobGroup& group, const Commands& commands) {
    const std::uint32_t uid = group.spec.uid;
    Receipt& receipt = draft.receipt;
    std::uint64_t all_counted = 0;
    if (!draft.spec)
        draft.bytes +=
            meter_.countable(uid, size_of(group.spec.options) + group.spec.environment.view().size());
    commands([&](std::span<const std::string> words) {
        must(check_command(words));
        const std::string argv = pack(words);
        const std::uint64_t counted = meter_.countable(uid, Meter::row_bytes + argv.size());
        all_counted += counted;
        draft.bytes += argv.size();
        ++receipt.count;
        must(capacity::check(receipt.count, capacity::batch_jobs, "jobs in a batch"));
        must(capacity::check(draft.bytes, capacity::batch_command_bytes, "bytes of commands in a batch"));
        must(draft.submission.allowance.check(receipt.count, draft.bytes + receipt.count * Meter::row_bytes));
        if (!draft.spec) draft.spec = specs_.add(group.spec, group.options);
        database_.write(
            "INSERT INTO jobs(id, spec, submitted_at, phase, reruns_left, held, not_before, uid, counted, "
            "argv)"
            " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            receipt.ids().last, draft.spec, draft.began, Phase::queued,
            group.options.rerunnable ? most_reruns : 0, group.options.hold, group.not_before, uid, counted,
            argv);
    });
    meter_.add(uid, all_counted);
}

Receipt Store::add(Submission submission, WallTime now, const Tell& tell) {
    Draft draft = start_draft(std::move(submission), now);
    const Receipt& receipt = draft.receipt;
    std::vector<IdRange> runs;
    // The transaction may hold others' work, which a refusal of this submission must not undo.
    database_.write("SAVEPOINT submission");
    try {
        for (const JobGroup& group : draft.submission.groups) {
            const JobId first = receipt.first + receipt.count;
            draft.spec.reset();
            insert_jobs(draft, group, group.commands);
            if (draft.spec) runs.push_back({first, receipt.ids().last});
        }
    } catch (const StorageFailure&) {
        throw;
    } catch (...) {
        database_.execute("ROLLBACK TO submission; RELEASE submission");
        meter_.rolled_back();
        specs_ = Specs(database_, meter_);
        throw;
    }
    database_.write("RELEASE submission");
    if (receipt.count == 0) return {.graph_ids = receipt.graph_ids};
    use_up(receipt.ids().last, receipt.batch);
    return seal(draft, runs, now, tell);
}

void Store::use_up(JobId last, std::optional<std::uint64_t> batch) {
    skip_ids_through(last);
    if (batch) set_counter("next_batch", *batch + 1);
}

Receipt Store::seal(Draft& draft, const std::vector<IdRange>& runs, WallTime now, const Tell& tell) {
    const Submission& submission = draft.submission;
    const Receipt& receipt = draft.receipt;
    if (receipt.batch)
        database_.write("INSERT INTO batches VALUES(?, ?, ?)", receipt.batch, receipt.first,
                        receipt.ids().last);
    if (!submission.token.empty()) {
        std::vector<std::string> graph_ids;
        graph_ids.reserve(receipt.graph_ids.size());
        for (const JobId id : receipt.graph_ids) graph_ids.push_back(std::to_string(id.value));
        database_.write("INSERT INTO requests VALUES(?, ?, ?, ?, ?, ?, ?)", submission.uid, submission.token,
                        now, receipt.batch, receipt.first, receipt.count, pack(graph_ids));
    }
    events_.add({.time = now, .job = receipt.first, .kind = EventKind::submitted, .state = JobState::queued},
                receipt.count);

    std::set<GateId> gates;
    for (const IdRange run : runs) {
        Ticket ticket = ticket_of(run.first);
        if (ticket.gate) gates.insert(*ticket.gate);
        tell(event::Queued{run, std::move(ticket)});
    }
    tell_gates(gates, tell);
    return receipt;
}

}  // namespace cgjob::store
