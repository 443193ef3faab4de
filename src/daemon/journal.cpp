#include "cgjob/daemon/journal.hpp"

#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {

namespace {

constexpr Duration entry_pace = 10ms;
constexpr int entry_burst = 100;

}  // namespace

bool Journal::is_in_batch(store::Database& database, JobId job) {
    if (latest_batch_ && latest_batch_->first <= job && job <= latest_batch_->last) return true;
    const auto batch = store::batch_around(database, job);
    if (batch) latest_batch_ = batch;
    return batch.has_value();
}

void Journal::tell(store::Database& database, const AttemptNews& news) {
    const auto [id, result] = news;
    const bool went_wrong = result && result != Result::success;
    if (!went_wrong) {
        const MonoTime now = sys::mono_now();
        if (paid_until_ > now + entry_burst * entry_pace || is_in_batch(database, id.job)) return;
        paid_until_ = std::max(paid_until_, now) + entry_pace;
    }
    const std::string job = fmt::format("CGJOB_ID={}", id.job);
    const std::string attempt = fmt::format("CGJOB_ATTEMPT={}", id.number);
    if (!result) return sys::log_entry(LOG_INFO, fmt::format("job {} started", id.job), {job, attempt});
    sys::log_entry(went_wrong ? LOG_NOTICE : LOG_INFO,
                   fmt::format("job {} ended: {}", id.job, name_of(*result)),
                   {job, attempt, fmt::format("CGJOB_RESULT={}", name_of(*result))});
}

}  // namespace cgjob::daemon
