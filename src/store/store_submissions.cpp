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

void Store::insert_group(const Submission& submission, const JobGroup& group, Receipt& receipt,
                         std::uint64_t& bytes, WallTime now) {
    const std::uint32_t uid = group.spec.uid;
    std::optional<SpecId> spec;
    std::uint64_t all_counted = 0;
    bytes += meter_.countable(uid, size_of(group.spec.options));
    group.commands([&](std::span<const std::string> words) {
        must(check_command(words));
        const std::string argv = pack(words);
        const std::uint64_t counted = meter_.countable(uid, Meter::row_bytes + argv.size());
        all_counted += counted;
        bytes += argv.size();
        ++receipt.count;
        must(capacity::check(receipt.count, capacity::batch_jobs, "jobs in a batch"));
        must(capacity::check(bytes, capacity::batch_command_bytes, "bytes of commands in a batch"));
        must(submission.allowance.check(receipt.count, bytes + receipt.count * Meter::row_bytes));
        if (!spec) spec = specs_.add(group.spec, group.options);
        database_.write(
            "INSERT INTO jobs(id, spec, submitted_at, phase, reruns_left, held, not_before, uid, counted, "
            "argv)"
            " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            receipt.ids().last, spec, now, Phase::queued, group.options.rerunnable ? most_reruns : 0,
            group.options.hold, group.not_before, uid, counted, argv);
    });
    meter_.add(uid, all_counted);
}

Receipt Store::add(Submission submission, WallTime now, const Tell& tell) {
    Receipt receipt{.first = next_job_, .graph_ids = std::move(submission.graph_ids)};
    if (submission.is_batch) {
        receipt.batch =
            database_.value<std::uint64_t>("SELECT value FROM counters WHERE name = ?", "next_batch")
                .value_or(1);
    }
    std::vector<IdRange> runs;
    std::uint64_t bytes = 0;
    // The transaction may hold others' work, which a refusal of this submission must not undo.
    database_.write("SAVEPOINT submission");
    try {
        for (JobGroup& group : submission.groups) {
            group.spec.batch = receipt.batch;
            const JobId first = receipt.first + receipt.count;
            insert_group(submission, group, receipt, bytes, now);
            if (first < receipt.first + receipt.count) runs.push_back({first, receipt.ids().last});
        }
    } catch (const StorageFailure&) {
        throw;
    } catch (...) {
        database_.execute("ROLLBACK TO submission; RELEASE submission");
        specs_ = Specs(database_, meter_);
        throw;
    }
    database_.write("RELEASE submission");
    if (receipt.count == 0) return {.graph_ids = std::move(receipt.graph_ids)};
    seal(submission, receipt, now);

    std::set<GateId> gates;
    for (const IdRange run : runs) {
        Ticket ticket = ticket_of(run.first);
        if (ticket.gate) gates.insert(*ticket.gate);
        tell(event::Queued{run, std::move(ticket)});
    }
    tell_gates(gates, tell);
    return receipt;
}

void Store::seal(const Submission& submission, const Receipt& receipt, WallTime now) {
    skip_ids_through(receipt.ids().last);
    if (receipt.batch) {
        set_counter("next_batch", *receipt.batch + 1);
        database_.write("INSERT INTO batches VALUES(?, ?, ?)", receipt.batch, receipt.first,
                        receipt.ids().last);
    }
    if (!submission.token.empty()) {
        std::vector<std::string> graph_ids;
        graph_ids.reserve(receipt.graph_ids.size());
        for (const JobId id : receipt.graph_ids) graph_ids.push_back(std::to_string(id.value));
        database_.write("INSERT INTO requests VALUES(?, ?, ?, ?, ?, ?, ?)", submission.uid, submission.token,
                        now, receipt.batch, receipt.first, receipt.count, pack(graph_ids));
    }
    events_.add({.time = now, .job = receipt.first, .kind = EventKind::submitted, .state = JobState::queued},
                receipt.count);
}

}  // namespace cgjob::store
