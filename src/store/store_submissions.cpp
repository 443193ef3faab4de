#include "cgjob/core/packed.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::store {

std::optional<Receipt> Store::receipt_for(std::uint32_t uid, const std::string& token) {
    auto rows =
        database_.query("SELECT batch, first, count FROM requests WHERE uid = ? AND token = ?", uid, token);
    if (!rows.next()) return std::nullopt;
    Receipt receipt;
    rows.read(receipt.batch, receipt.first, receipt.count);
    return receipt;
}

std::pair<Receipt, Ticket> Store::add(Submission submission, const JobOptions& options, WallTime now) {
    const Ticket ticket{.queue = options.queue,
                        .reruns_left = options.rerunnable ? most_reruns : 0,
                        .stdin_passed = submission.spec.stdin_passed,
                        .rm = options.rm};
    Receipt receipt{.first = next_job_};
    if (submission.is_batch) {
        receipt.batch =
            database_.value<std::uint64_t>("SELECT value FROM counters WHERE name = ?", "next_batch")
                .value_or(1);
        submission.spec.batch = receipt.batch;
    }

    // The transaction may hold others' work, which a refusal of this submission must not undo.
    database_.write("SAVEPOINT submission");
    try {
        std::optional<SpecId> spec;
        submission.commands([&](std::span<const std::string> argv) {
            must(check_command(argv));
            if (!spec) spec = specs_.add(submission.spec, options);
            database_.write(
                "INSERT INTO jobs(id, spec, submitted_at, phase, reruns_left, argv) VALUES(?, ?, ?, ?, ?, ?)",
                receipt.first + receipt.count++, spec, now, Phase::queued, ticket.reruns_left, pack(argv));
        });
    } catch (const StorageFailure&) {
        throw;
    } catch (...) {
        database_.execute("ROLLBACK TO submission; RELEASE submission");
        specs_ = Specs(database_);
        throw;
    }
    database_.write("RELEASE submission");
    if (receipt.count == 0) return {Receipt{}, ticket};

    skip_ids_through(receipt.ids().last);
    if (receipt.batch) {
        set_counter("next_batch", *receipt.batch + 1);
        database_.write("INSERT INTO batches VALUES(?, ?, ?)", receipt.batch, receipt.first,
                        receipt.ids().last);
    }
    if (!submission.token.empty()) {
        database_.write("INSERT INTO requests VALUES(?, ?, ?, ?, ?, ?)", submission.spec.uid,
                        submission.token, now, receipt.batch, receipt.first, receipt.count);
    }
    events_.add({.time = now, .job = receipt.first, .kind = EventKind::submitted, .state = JobState::queued},
                receipt.count);
    return {receipt, ticket};
}

}  // namespace cgjob::store
