#include "cgjob/daemon/sweeper.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration return_time = 3s;
// A scrub takes several syncs, so many erasures share one.
constexpr Duration scrub_delay = 1s;

}  // namespace

Sweeper::Sweeper(sys::EventLoop& loop, Engine& engine, const Watches& watches)
    : engine_(engine),
      watches_(watches),
      spared_below_(max_job_id),
      spare_timer_(loop,
                   [this] {
                       spared_below_ = {};
                       recheck_ = true;
                   }),
      scrub_timer_(loop, [this] { scrub(); }) {}

void Sweeper::spare_existing_jobs() {
    spared_below_ = engine_.store().next_job();
    spare_timer_.set(std::nullopt);
    spare_timer_.start(return_time);
}

void Sweeper::sweep() {
    std::vector<JobId> due = engine_.take_expendable();
    const bool released = std::exchange(releases_seen_, watches_.releases()) != watches_.releases();
    if (std::exchange(recheck_, false) || released) {
        due.insert(due.end(), spared_.begin(), spared_.end());
        spared_.clear();
    }
    std::erase_if(due, [&](JobId id) {
        const bool spared = id < spared_below_ || watches_.covers(id) || engine_.fault();
        if (spared) spared_.push_back(id);
        return spared;
    });
    if (due.empty()) return;
    engine_.guarded([&] { engine_.erase(due); });
    scrub_timer_.start(scrub_delay);
}

void Sweeper::scrub() {
    engine_.settle();
    engine_.guarded([this] { engine_.store().scrub(); });
}

}  // namespace cgjob::daemon
