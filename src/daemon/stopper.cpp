#include "cgjob/daemon/stopper.hpp"

#include "cgjob/daemon/status.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/service_manager.hpp"

namespace cgjob::daemon {
namespace {

// For a process that outlasts KILL, or a keeper that does not come back. The next start settles their jobs.
constexpr Duration lost_cause_patience = 10s;
// From the last wait to the daemon's exit.
constexpr Duration farewell_time = 8s;
constexpr Duration time_after_progress = 90s;

}  // namespace

Stopper::Stopper(sys::EventLoop& loop, sys::Instance instance, Engine& engine,
                 const config::ConfigSource& config, Connection& connection, Notifier& notifier)
    : instance_(instance),
      engine_(engine),
      config_(config),
      connection_(connection),
      notifier_(notifier),
      wake_timer_(loop, [] {}) {}

void Stopper::request(std::optional<StopMode> mode) {
    StopPolicy policy = config_.current().stop;
    const auto* under_way = engine_.lifecycle().closing();
    policy.mode = mode.value_or(under_way != nullptr ? under_way->mode : policy.mode);
    close(policy.mode, deadline_for(policy, sys::mono_now()));
}

void Stopper::signalled() {
    if (engine_.lifecycle().closing() == nullptr) return request(std::nullopt);
    const MonoTime now = sys::mono_now();
    close(StopMode::interrupt, {now, now + config_.current().stop.grace});
}

void Stopper::close(StopMode mode, const StopDeadline& deadline) {
    if (engine_.lifecycle().stopped()) return;
    const bool begins = engine_.lifecycle().closing() == nullptr;
    engine_.guarded([&] { engine_.step(event::Closing{mode, deadline}); });
    // The keeper has the deadline before anyone is told, so that the stop completes even if the daemon dies.
    engine_.settle();
    if (begins) {
        attempts_ended_ = engine_.attempts_ended();
        notifier_.stopping(status_line(engine_, config_));
    }
    if (const auto kill_at = engine_.lifecycle().closing()->deadline.kill_at) {
        Notifier::ask_for_time(std::max<Duration>(*kill_at - sys::mono_now(), 0s) + lost_cause_patience +
                               farewell_time);
    }
}

bool Stopper::is_over() {
    const auto* stop = engine_.lifecycle().closing();
    if (stop == nullptr) return false;
    const MonoTime now = sys::mono_now();
    const bool has_keeper = engine_.keeper().connected();
    if (has_keeper && !engine_.runner().has_work(now)) return true;

    const bool progressed =
        std::exchange(attempts_ended_, engine_.attempts_ended()) != engine_.attempts_ended();
    if (progressed && !stop->deadline.kill_at) Notifier::ask_for_time(time_after_progress);
    if (instance_ != sys::Instance::standalone) watch_for_power_off();

    keeperless_since_ = has_keeper ? std::nullopt : std::optional(keeperless_since_.value_or(now));
    auto wake_at = earliest(keeperless_since_, stop->deadline.kill_at);
    if (wake_at && (*wake_at += lost_cause_patience) <= now) {
        sys::log(LOG_WARNING, "stopping with {} jobs not yet seen to end", engine_.runner().active().size());
        return true;
    }
    if (stop->deadline.interrupt_at > now) wake_at = earliest(wake_at, stop->deadline.interrupt_at);
    wake_timer_.set(wake_at);
    return false;
}

// A unit that is stopping already gets no second signal when the machine or the login goes down.
void Stopper::watch_for_power_off() {
    sys::Bus* bus = connection_.bus();
    if (bus == nullptr ||
        std::exchange(watched_generation_, connection_.generation()) == connection_.generation())
        return;
    new_jobs_ = bus->match(sys::service_manager, "JobNew", [this](sys::Message& signal) {
        if (std::get<2>(signal.read_all<std::uint32_t, sys::ObjectPath, std::string>()) ==
            "shutdown.target") {
            ask_manager_state();
        }
    });
    subscription_ = bus->call_async(bus->new_call(sys::service_manager, "Subscribe"), [](sys::Message&) {});
    ask_manager_state();
}

void Stopper::ask_manager_state() {
    sys::Bus* bus = connection_.bus();
    if (bus == nullptr) return;
    state_query_ = bus->call_async(
        sys::property_query(*bus, sys::service_manager, "SystemState"), [this](sys::Message& reply) {
            const auto* stop = engine_.lifecycle().closing();
            // A manager that cannot say may be going down too.
            const bool going_down = sd_bus_message_get_error(reply.get()) != nullptr ||
                                    sys::read_property<std::string>(reply) == "stopping";
            if (stop != nullptr && going_down) close(stop->mode, last_chance(sys::mono_now()));
        });
}

}  // namespace cgjob::daemon
