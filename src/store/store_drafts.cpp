#include "cgjob/store/queries.hpp"
#include "cgjob/store/store.hpp"

// A batch that is written over many commits.
namespace cgjob::store {

std::shared_ptr<Draft> Store::begin_draft(Submission submission, std::uint64_t count, WallTime now) {
    auto draft = std::make_shared<Draft>(start_draft(std::move(submission), now));
    const IdRange ids{next_job_, next_job_ + (count - 1)};
    use_up(ids.last, draft->receipt.batch);
    database_.write("INSERT INTO drafts VALUES(?, ?)", ids.first, ids.last);
    live_draft_ = draft;
    has_drafts_ = true;
    return draft;
}

void Store::extend(Draft& draft, const Commands& commands) {
    insert_jobs(draft, draft.submission.groups.front(), commands);
}

Receipt Store::publish(Draft& draft, WallTime now, const Tell& tell) {
    database_.write("DELETE FROM drafts WHERE first = ?", draft.receipt.first);
    return seal(draft, {draft.receipt.ids()}, now, tell);
}

bool Store::discard_abandoned(std::uint64_t most_jobs) {
    if (!has_drafts_) return false;
    const auto drafts = drafted_ids(database_);
    has_drafts_ = !drafts.empty();
    const auto live = live_draft_.lock();
    const auto abandoned = std::find_if(
        drafts.begin(), drafts.end(), [&](IdRange ids) { return !live || ids.first != live->receipt.first; });
    if (abandoned == drafts.end()) return false;

    const auto [first, last] = *abandoned;
    const auto written =
        database_.value<JobId>("SELECT max(id) FROM jobs WHERE id BETWEEN ? AND ?", first, last);
    if (!written) {
        database_.write("DELETE FROM drafts WHERE first = ?", first);
        return true;
    }
    const auto spec = database_.value<SpecId>("SELECT spec FROM jobs WHERE id = ?", written).value();
    // The same batch may be sent again at once.
    database_.write("UPDATE specs SET key = NULL, singleton = NULL WHERE id = ?", spec);
    delete_jobs({*written - std::min(most_jobs - 1, written->value - first.value), *written});
    specs_.release(spec);
    return true;
}

}  // namespace cgjob::store
