#include "cgjob/daemon/announcer.hpp"

#include "cgjob/api/names.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration signal_pace = 40ms;
constexpr int signal_burst = 8;

}  // namespace

Announcer::Announcer(sys::EventLoop& loop, Engine& engine, Watches& watches)
    : engine_(engine),
      watches_(watches),
      announced_(engine.last_committed_event()),
      wake_timer_(loop, [] {}) {}

void Announcer::output_grew(JobId job) {
    if (watches_.covers(job)) grown_.insert(job);
}

void Announcer::end_turn(sys::Bus& bus) {
    if (announced_ == engine_.last_committed_event() && grown_.empty()) return;
    const MonoTime now = sys::mono_now();
    const MonoTime allowed_at = paid_until_ - signal_burst * signal_pace;
    // With nothing running no more news is coming.
    const bool awaited = watches_.take_awaited() || (!watches_.empty() && engine_.runner().active().empty());
    if (!awaited && now < allowed_at) return wake_timer_.start(allowed_at - now);
    paid_until_ = std::clamp(paid_until_, now, now + signal_burst * signal_pace) + signal_pace;
    announce_now(bus);
}

void Announcer::announce_now(sys::Bus& bus) {
    const std::uint64_t last = engine_.last_committed_event();
    if (const auto count = std::min(last - announced_, api::most_events_a_signal); count > 0) {
        engine_.guarded([&] {
            auto events = engine_.store().events().after(last - count, count);
            // A signal on the system bus reaches every user.
            for (JobEvent& event : events) {
                if (engine_.is_shared()) event.text.clear();
            }
            bus.new_signal(api::manager, "Events").write(events).send();
            announced_ = last;
        });
    }
    if (!grown_.empty()) {
        bus.new_signal(api::manager, "OutputGrew").write(std::vector(grown_.begin(), grown_.end())).send();
        grown_.clear();
    }
}

}  // namespace cgjob::daemon
