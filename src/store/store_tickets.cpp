#include "cgjob/core/retry.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"

// Unfinished jobs as the runner's rules see them.
namespace cgjob::store {
namespace {

constexpr std::string_view ticket_columns =
    "spec, attempts, reruns_left, retries_used, streak, held, not_before, gated";

ActiveAttempt::Stage stage_of(Phase phase) {
    if (phase == Phase::assigned) return ActiveAttempt::Stage::assigned;
    if (phase == Phase::paused) return ActiveAttempt::Stage::paused;
    return phase == Phase::stopping ? ActiveAttempt::Stage::stopping : ActiveAttempt::Stage::running;
}

std::optional<event::Depends::Failed> find_failed(Database& database, IdRange ids) {
    static_assert(static_cast<int>(Result::success) == 0);
    auto row = database.query(
        "SELECT id, result FROM jobs INDEXED BY failed_jobs WHERE id BETWEEN ?1 AND ?2 AND result != 0"
        " UNION ALL SELECT max(first, ?1), result"
        " FROM (SELECT * FROM erased_failures WHERE first <= ?2 ORDER BY first DESC LIMIT 1) WHERE last >= "
        "?1",
        ids.first, ids.last);
    if (!row.next()) return std::nullopt;
    return event::Depends::Failed{row.get<JobId>(), row.get<Result>()};
}

// What the runner must be told of once it knows all the jobs.
void note_rules(const Ticket& ticket, std::set<GateId>& gates, std::map<JobId, IdRange>& halting_batches) {
    if (ticket.gate) gates.insert(*ticket.gate);
    if (ticket.batch && ticket.batch->halt_after > 0)
        halting_batches[ticket.batch->ids.first] = ticket.batch->ids;
}

std::uint64_t count_failures(Database& database, IdRange ids) {
    std::uint64_t count = 0;
    select_jobs(database, {.ids = {ids}, .states = {JobState::finished}}, {}, [&](const JobSummary& job) {
        count += job.result && is_own_failure(*job.result) ? 1 : 0;
        return true;
    });
    return count;
}

}  // namespace

// Neighbours mostly share a spec, which is then read once.
class Store::TicketReader {
public:
    explicit TicketReader(Store& store) : store_(store) {}

    // From the ticket_columns of a row.
    const Ticket& read(Rows& row) {
        if (const auto spec = row.get<SpecId>(); spec != spec_) load(spec);
        row.read(ticket_.attempts, ticket_.reruns_left, ticket_.retry.used, ticket_.retry.streak,
                 ticket_.held, ticket_.not_before);
        ticket_.gate = row.get<bool>() ? gate_ : std::nullopt;
        return ticket_;
    }

private:
    void load(SpecId id) {
        spec_ = id;
        const auto resolved = store_.specs_.resolve_bare(id);
        const auto& [spec, options, environment] = *resolved;
        ticket_ = {.queue = options.queue,
                   .stdin_passed = spec.stdin_passed,
                   .rm = options.rm,
                   .rerunnable = options.rerunnable,
                   .is_on_idle = spec.is_on_idle,
                   .priority = options.priority,
                   .demand = demand_of(options),
                   .retry = {options.retries, options.backoff},
                   .uid = spec.uid,
                   .on_cluster = options.on_cluster};
        const bool depends = !options.after_ok.ids.empty() || !options.after_end.ids.empty();
        gate_ = depends ? std::optional(GateId{id.value}) : std::nullopt;
        if (!spec.batch || (options.batch_slots == 0 && options.halt_after == 0)) return;
        if (const auto ids = batch_ids(store_.database_, *spec.batch))
            ticket_.batch = {*ids, options.batch_slots, options.halt_after};
    }

    Store& store_;
    std::optional<SpecId> spec_;
    std::optional<GateId> gate_;
    Ticket ticket_;
};

Ticket Store::ticket_of(JobId id) {
    static const std::string sql = fmt::format("SELECT {} FROM jobs WHERE id = ?", ticket_columns);
    auto row = database_.query(sql, id);
    if (!row.next()) no_such_job(id);
    return TicketReader(*this).read(row);
}

event::Depends Store::dependencies_of(GateId gate) {
    const JobOptions options = specs_.resolve_bare(SpecId{gate.value})->options;
    event::Depends depends{.gate = gate};
    for (const IdRange ids : options.after_end.ids) depends.causes.all.insert(ids);
    for (const IdRange ids : options.after_ok.ids) {
        depends.causes.all.insert(ids);
        depends.causes.must_succeed.insert(ids);
        if (!depends.failed) depends.failed = find_failed(database_, ids);
    }
    return depends;
}

// Each is read just before it is told, since one that fails takes other jobs with it.
void Store::tell_gates(const std::set<GateId>& gates, const Tell& tell) {
    for (const GateId gate : gates) tell(dependencies_of(gate));
}

void Store::tell_failures(const std::map<JobId, IdRange>& batches, const Tell& tell) {
    for (const auto& [first, ids] : batches)
        tell(event::FailuresRecovered{ids, count_failures(database_, ids)});
}

void Store::tell_revived(const IdSet& ids, const Tell& tell) {
    static const std::string sql =
        fmt::format("SELECT id, {} FROM jobs WHERE id BETWEEN ? AND ?", ticket_columns);
    std::set<GateId> gates;
    std::map<JobId, IdRange> halting_batches;
    TicketReader tickets(*this);
    for (const IdRange range : ids.ranges()) {
        for (auto rows = database_.query(sql, range.first, range.last); rows.next();) {
            const event::Revived job{rows.get<JobId>(), tickets.read(rows)};
            note_rules(job.ticket, gates, halting_batches);
            tell(job);
        }
    }
    tell_failures(halting_batches, tell);
    tell_gates(gates, tell);
}

IdSet Store::passed_causes() {
    IdSet causes;
    // Those under way, and those that wait for a retry, which come last in the index.
    auto rows = database_.query(
        "SELECT spec FROM jobs WHERE phase > ?1 AND phase < ?2 UNION"
        " SELECT spec FROM jobs WHERE phase = ?2 AND finished_at ISNULL AND result ISNULL AND output_bytes "
        ">= 0",
        Phase::finished, Phase::queued);
    while (rows.next()) {
        const JobOptions options = specs_.resolve_bare(rows.get<SpecId>())->options;
        for (const auto* references : {&options.after_ok, &options.after_end}) {
            for (const IdRange ids : references->ids) causes.insert(ids);
        }
    }
    return causes;
}

void Store::recover(const Tell& tell) {
    static const std::string sql = fmt::format(
        "SELECT id, phase, {}, keeper, cancel, holdings FROM jobs WHERE phase > ?", ticket_columns);
    std::set<GateId> gates;
    std::map<JobId, IdRange> halting_batches;
    std::optional<event::Queued> run;
    TicketReader tickets(*this);
    IdSet drafted;
    for (const IdRange ids : drafted_ids(database_)) drafted.insert(ids);
    for (auto rows = database_.query(sql, Phase::finished); rows.next();) {
        const auto id = rows.get<JobId>();
        if (drafted.contains(id)) continue;
        const auto phase = rows.get<Phase>();
        const Ticket& ticket = tickets.read(rows);
        if (phase == Phase::queued && run && run->ids.last + 1 == id && run->ticket == ticket) {
            run->ids.last = id;
            continue;
        }
        note_rules(ticket, gates, halting_batches);
        if (phase == Phase::queued) {
            if (run) tell(*run);
            run = {{id, id}, ticket};
        } else {
            tell(event::Recovered{id,
                                  {ticket, rows.get<KeeperId>(), stage_of(phase), rows.get<CancelRequest>(),
                                   unpack_holdings(rows.get<std::string>())}});
        }
    }
    if (run) tell(*run);
    change::Offered offered;
    for (auto rows = database_.query("SELECT first, last, keeper FROM offers"); rows.next();) {
        offered.jobs.insert({rows.get<JobId>(), rows.get<JobId>()});
        rows.read(offered.keeper);
    }
    if (!offered.jobs.empty()) tell(event::OffersRecovered{offered});
    tell_failures(halting_batches, tell);
    for (auto rows = database_.query("SELECT queue, counts FROM tallies"); rows.next();) {
        tell(event::TallyRecovered{rows.get<std::string>(), unpack_tally(rows.get<std::string>())});
    }
    tell_gates(gates, tell);
}

}  // namespace cgjob::store
