#include "cgjob/daemon/daemon.hpp"

#include <malloc.h>

#include <csignal>

#include "cgjob/api/names.hpp"
#include "cgjob/daemon/status.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration start_patience = 20s;
constexpr Duration quiet_time = 2s;
constexpr Duration watcher_patience = 2s;
constexpr Duration keeper_exit_patience = 5s;

}  // namespace

Daemon::Daemon(sys::Instance instance, int state_directory)
    : instance_(instance),
      began_(sys::mono_now()),
      notifier_(loop_),
      config_(sys::config_file(instance), state_directory),
      connection_(loop_, instance),
      keeper_starter_(instance, state_directory, connection_),
      engine_(loop_, instance, state_directory, config_,
              {.start_keeper = [this] { keeper_starter_.start(engine_.lifecycle().closing() != nullptr); },
               .output_grew = [this](JobId job) { announcer_.output_grew(job); },
               .job_finished = [this](JobId job) { watches_.job_finished(job); },
               .is_watched = [this](JobId job) { return watches_.covers(job); },
               .progressed = [this] { notifier_.feed_watchdog(); }}),
      sweeper_(loop_, engine_, config_, watches_),
      announcer_(loop_, engine_, watches_),
      stopper_(loop_, instance, engine_, config_, connection_, notifier_),
      term_watch_(loop_, SIGTERM, [this] { stopper_.signalled(); }),
      int_watch_(loop_, SIGINT, [this] { stopper_.signalled(); }),
      reload_watch_(loop_, SIGHUP, [this] { reload(); }),
      restart_watch_(loop_, SIGUSR2, [this] { restarting_ = engine_.lifecycle().closing() == nullptr; }),
      start_timer_(loop_, [this] { give_up_starting(); }),
      quiet_timer_(loop_, [this] { give_memory_back(); }) {
    // Recovering a large store is real progress, and must not use up the time that the rest of the start has.
    if (sys::mono_now() - began_ > 1s) Notifier::ask_for_time(start_patience + 5s);
    start_timer_.start(start_patience);
}

void Daemon::run() {
    while (!restarting_ && !stopper_.is_over()) {
        loop_.run_turn();
        end_turn();
    }
    // Or they would depend on the keeper alone until the next daemon is there.
    engine_.guarded([this] { static_cast<void>(engine_.try_recall_offers()); });
    engine_.settle();
    if (!restarting_) say_farewell();
    if (sys::Bus* bus = connection_.bus()) bus->flush();
}

void Daemon::end_turn() {
    if (service_ && connection_.bus() == nullptr) {
        service_.reset();
        sweeper_.spare_existing_jobs();
        watches_.clear();
    }
    connection_.end_turn();
    sweeper_.sweep();
    if (service_) service_->end_turn();
    engine_.end_turn();
    if (!service_) serve();
    if (sys::Bus* bus = connection_.bus(); bus != nullptr && service_) announcer_.end_turn(*bus);
    notifier_.set_status(status_line(engine_, config_));
    if (std::exchange(events_seen_, engine_.last_committed_event()) != engine_.last_committed_event())
        quiet_timer_.start(quiet_time);
}

// A large request would otherwise leave the daemon large.
void Daemon::give_memory_back() {
    if (engine_.runner().active().empty()) engine_.store().database().drop_cache();
    malloc_trim(0);
}

// The name is taken only when work can be, so a client that finds it need not ask.
void Daemon::serve() {
    const bool starting = engine_.lifecycle().starting();
    if (connection_.bus() == nullptr || (starting && !engine_.keeper().connected())) return;
    try {
        service_.emplace(loop_, *connection_.bus(), instance_, Parts{engine_, config_, watches_, stopper_});
    } catch (const Failure& failure) {
        if (starting && connection_.bus() != nullptr) throw;
        return connection_.abandon(failure.what());
    }
    sweeper_.spare_existing_jobs();
    if (!starting) return;
    notifier_.ready(ready_line(engine_, config_));
    engine_.lifecycle().become_ready();
    start_timer_.set(std::nullopt);
    engine_.end_turn();
}

void Daemon::give_up_starting() {
    if (connection_.bus() == nullptr) fail(Errc::unavailable, "{}", connection_.fault());
    fail(Errc::unavailable, "the keeper does not answer; see its messages, {}",
         instance_ == sys::Instance::standalone ? "above" : "with journalctl -u cgjob-keeper");
}

void Daemon::reload() {
    if (const auto loaded = config_.reload(); !loaded) {
        return sys::log(LOG_ERR, "{}. The config stays as it was", loaded.error().message);
    }
    engine_.guarded([this] { engine_.apply_config(); });
}

// Clients that wait for the last jobs get to read them, and the keeper to leave.
void Daemon::say_farewell() {
    start_timer_.set(std::nullopt);
    engine_.lifecycle().become_stopped();
    engine_.cluster().let_go();
    engine_.keeper().dismiss();
    if (sys::Bus* bus = connection_.bus(); bus != nullptr && service_) {
        announcer_.announce_now(*bus);
        bus->new_signal(api::manager, "Stopped").send();
    }
    const MonoTime began = sys::mono_now();
    sys::Timer wake_timer(loop_, [] {});
    for (;;) {
        const Duration waited = sys::mono_now() - began;
        const bool for_watchers = !watches_.empty() && waited < watcher_patience;
        if (!for_watchers && (engine_.keeper().keeper_has_left() || waited >= keeper_exit_patience)) break;
        wake_timer.set(began + (for_watchers ? watcher_patience : keeper_exit_patience));
        loop_.run_turn();
        end_turn();
    }
    engine_.settle();
    notifier_.stopping(status_line(engine_, config_));
}

}  // namespace cgjob::daemon
