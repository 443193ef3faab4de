#include "cgjob/daemon/sweeper.hpp"

#include <numeric>

#include "cgjob/store/queries.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration return_time = 3s;
// So that many erasures share a commit, and many commits a scrub, which takes several syncs.
constexpr Duration retention_delay = 250ms;
constexpr Duration scrub_delay = 1s;
constexpr Duration discard_pause = 10s;

}  // namespace

Sweeper::Sweeper(sys::EventLoop& loop, Engine& engine, const config::ConfigSource& config,
                 const Watches& watches)
    : engine_(engine),
      config_(config),
      watches_(watches),
      spared_below_(max_job_id),
      spare_timer_(loop, [this] { spared_below_ = {}; }),
      retention_timer_(loop, [this] { engine_.guarded([this] { apply_retention(); }); }),
      expiry_alarm_(loop, [this] { retention_timer_.start(retention_delay); }),
      scrub_timer_(loop, [this] { scrub(); }),
      discard_timer_(loop, [] {}) {}

void Sweeper::spare_existing_jobs() {
    spared_below_ = engine_.store().next_job();
    spare_timer_.set(sys::mono_now() + return_time);
}

bool Sweeper::is_spared(JobId id) const {
    return id < spared_below_ || watches_.covers(id) || engine_.fault();
}

void Sweeper::sweep() {
    sweep_expendable();
    discard_drafts();
    const Retention& policy = config_.current().retention;
    const std::tuple basis(sparing_seen_, engine_.store().events().last(), policy);
    if (std::exchange(retention_seen_, basis) != basis && policy != Retention{})
        retention_timer_.start(std::max(retention_delay, 10 * last_pass_time_));
}

void Sweeper::sweep_expendable() {
    std::vector<JobId> due = engine_.take_expendable();
    if (const std::pair basis(watches_.releases(), spared_below_);
        std::exchange(sparing_seen_, basis) != basis) {
        due.insert(due.end(), spared_.begin(), spared_.end());
        spared_.clear();
    }
    std::erase_if(due, [&](JobId id) {
        if (is_spared(id)) spared_.push_back(id);
        return is_spared(id);
    });
    engine_.guarded([&] { erase(due); });
}

// What made the batch fail may make this fail too, so after a failure it goes slowly.
void Sweeper::discard_drafts() {
    if (engine_.fault() || discard_timer_.armed()) return;
    bool discarded = false;
    const auto most = discard_failed_ ? 16 : engine_.most_erased_at_once();
    auto failure = engine_.guarded([&] { discarded = engine_.store().discard_abandoned(most); });
    if (!failure && discarded) failure = engine_.settle();
    discard_failed_ = failure || (discard_failed_ && discarded);
    if (failure || discarded) discard_timer_.start(failure ? discard_pause : 0s);
    if (discarded) scrub_timer_.set(sys::mono_now() + scrub_delay);
}

// A pass that erases something is followed by another, as that is an event too.
void Sweeper::apply_retention() {
    const MonoTime began = sys::mono_now();
    store::Store& store = engine_.store();
    const auto& counts = store.finished_counts();
    RetentionPass pass(config_.current().retention,
                       std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}),
                       store.finished_output_bytes(), sys::wall_now());
    const Gates& gates = engine_.runner().scheduler().room().gates();
    const IdSet passed_causes = store.passed_causes();
    std::vector<JobId> ids;
    store::for_each_finished(
        store.database(), [&](JobId id, WallTime finished_at, std::uint64_t output_bytes) {
            const auto verdict =
                pass.judge(finished_at, output_bytes, gates.names(id) || passed_causes.contains(id));
            // A job that is only being read still counts as gone, or a newer one would go in its place.
            if (verdict == RetentionPass::Verdict::erase && !is_spared(id)) ids.push_back(id);
            return verdict != RetentionPass::Verdict::keep_all_the_rest &&
                   ids.size() < engine_.most_erased_at_once();
        });
    last_pass_time_ = sys::mono_now() - began;
    expiry_alarm_.set(pass.next_expiry());
    erase(ids);
}

void Sweeper::erase(const std::vector<JobId>& ids) {
    if (ids.empty()) return;
    engine_.erase(ids);
    scrub_timer_.start(scrub_delay);
}

void Sweeper::scrub() {
    engine_.settle();
    engine_.guarded([this] { engine_.store().scrub(); });
}

}  // namespace cgjob::daemon
