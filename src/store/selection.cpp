#include "cgjob/core/range_map.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/store/schema.hpp"

namespace cgjob::store {
namespace {

constexpr std::uint64_t few_jobs = 100;

// Those under way, and perhaps all ids from the first queued job's on. Of the queued, only jobs that wait
// for a retry have output_bytes, and the index has the others in the order of their ids.
IdSet unfinished_ids(Database& database, bool with_queued) {
    IdSet ids;
    for (auto rows = database.query("SELECT id FROM jobs WHERE phase > ? AND phase < ?", Phase::finished,
                                    Phase::queued);
         rows.next();)
        ids.insert(rows.get<JobId>());
    if (!with_queued) return ids;
    for (const char* output : {"ISNULL", ">= 0"}) {
        const auto first =
            database.value<JobId>(fmt::format("SELECT min(id) FROM jobs WHERE phase = ? AND finished_at "
                                              "ISNULL AND result ISNULL AND output_bytes {}",
                                              output),
                                  Phase::queued);
        if (first) ids.insert({*first, max_job_id});
    }
    return ids;
}

// The ids that may match, so that no more of the table is read than must be.
std::vector<IdRange> candidate_ranges(Database& database, const Selector& selector, JobId after) {
    IdSet ids;
    if (!selector.names_ids()) ids.insert({JobId{0}, max_job_id});
    for (const IdRange range : selector.ids) ids.insert(range);
    for (const IdRange draft : drafted_ids(database)) ids.erase(draft);
    ids.erase({JobId{0}, std::min(after, max_job_id)});
    if (selector.batch) {
        const auto batch = batch_ids(database, *selector.batch);
        if (!batch) return {};
        ids.erase({JobId{0}, batch->first - 1});
        ids.erase({batch->last + 1, max_job_id});
    }
    const bool is_few = ids.size() <= few_jobs;
    if (is_few || selector.states.empty() || selector.states.contains(JobState::finished))
        return ids.ranges();
    std::vector<IdRange> unfinished;
    for (const IdRange range :
         unfinished_ids(database, selector.states.contains(JobState::queued)).ranges()) {
        for (const IdRange part : ids.ranges(range)) unfinished.push_back(part);
    }
    return unfinished;
}

// Bit N is set if a job with the Phase or Result N passes.
std::uint64_t phase_mask(const Selector& selector) {
    std::uint64_t mask = 0;
    for (int phase = 0; phase <= static_cast<int>(Phase::queued); ++phase) {
        if (selector.states.empty() || selector.states.contains(state_of(static_cast<Phase>(phase))))
            mask |= 1U << phase;
    }
    return mask;
}

std::optional<std::uint64_t> result_mask(const Selector& selector) {
    if (selector.results.empty()) return std::nullopt;
    std::uint64_t mask = 0;
    for (const Result result : selector.results) mask |= 1U << static_cast<int>(result);
    return mask;
}

}  // namespace

std::vector<IdRange> drafted_ids(Database& database) {
    std::vector<IdRange> drafts;
    for (auto rows = database.query("SELECT first, last FROM drafts"); rows.next();)
        drafts.push_back({rows.get<JobId>(), rows.get<JobId>()});
    return drafts;
}

bool is_drafted(Database& database, JobId id) {
    return database.value<bool>("SELECT 1 FROM drafts WHERE ? BETWEEN first AND last", id).has_value();
}

bool queue_has_jobs(Database& database, const std::string& queue) {
    return database.value<bool>("SELECT 1 FROM specs WHERE queue = ?", queue).has_value();
}

JobId last_job(Database& database, std::optional<std::uint32_t> uid) {
    for (auto ranges = candidate_ranges(database, {}, {}); !ranges.empty(); ranges.pop_back()) {
        const auto last = database.value<JobId>(
            "SELECT id FROM jobs WHERE id BETWEEN ? AND ? AND uid = coalesce(?, uid) ORDER BY id DESC",
            ranges.back().first, ranges.back().last, uid);
        if (last) return *last;
    }
    return {};
}

std::optional<std::uint32_t> owner_of(Database& database, JobId id) {
    return database.value<std::uint32_t>("SELECT uid FROM jobs WHERE id = ?", id);
}

std::optional<IdRange> batch_ids(Database& database, std::uint64_t batch) {
    auto row = database.query("SELECT first, last FROM batches WHERE id = ?", batch);
    return row.next() ? std::optional(IdRange{row.get<JobId>(), row.get<JobId>()}) : std::nullopt;
}

void require_named_jobs(Database& database, const Selector& selector) {
    const auto has_job = [&](IdRange ids) {
        return database.value<bool>("SELECT 1 FROM jobs WHERE id BETWEEN ? AND ?", ids.first, ids.last)
            .has_value();
    };
    for (const IdRange range : selector.ids) {
        const auto parts = candidate_ranges(database, {.ids = {range}}, {});
        if (std::any_of(parts.begin(), parts.end(), has_job)) continue;
        if (range.size() == 1) no_such_job(range.first);
        fail(Errc::no_such_job, "there is no job from {} to {}", range.first, range.last);
    }
    if (selector.batch && !batch_ids(database, *selector.batch)) {
        fail(Errc::no_such_job, "there is no batch {}", *selector.batch);
    }
}

void select_jobs(Database& database, const Selector& selector, JobId after,
                 const std::function<bool(const JobSummary&)>& visit) {
    for (const IdRange range : candidate_ranges(database, selector, after)) {
        auto rows = database.query(
            "SELECT id, phase, result FROM jobs WHERE id BETWEEN ?1 AND ?2 AND ?3 >> phase & 1 AND uid = "
            "coalesce(?7, uid)"
            " AND (?4 ISNULL OR ?4 >> result & 1) AND (?5 ISNULL AND ?6 ISNULL OR EXISTS (SELECT 1 FROM specs"
            " WHERE specs.id = spec AND (?5 ISNULL OR queue = ?5) AND (?6 ISNULL OR name = ?6))) ORDER BY id",
            range.first, range.last, phase_mask(selector), result_mask(selector), selector.queue,
            selector.name, selector.uid);
        while (rows.next()) {
            const JobSummary job{rows.get<JobId>(), state_of(rows.get<Phase>()),
                                 rows.get<std::optional<Result>>()};
            if (!visit(job)) return;
        }
    }
}

}  // namespace cgjob::store
