#pragma once

#include <optional>

#include "cgjob/daemon/announcer.hpp"
#include "cgjob/daemon/keeper_starter.hpp"
#include "cgjob/daemon/service.hpp"
#include "cgjob/daemon/sweeper.hpp"

namespace cgjob::daemon {

// The daemon's parts, and the order in which they end a loop turn.
class Daemon {
public:
    // The state directory must be locked.
    Daemon(sys::Instance instance, int state_directory);

    // Until a stop is over, or the restart signal comes.
    void run();

private:
    void end_turn();
    void give_memory_back();
    void serve();
    void reload();
    void say_farewell();
    [[noreturn]] void give_up_starting();

    sys::Instance instance_;
    MonoTime began_;
    sys::EventLoop loop_;
    Notifier notifier_;
    config::ConfigSource config_;
    Connection connection_;
    KeeperStarter keeper_starter_;
    Watches watches_{loop_};
    Engine engine_;
    Sweeper sweeper_;
    Announcer announcer_;
    Stopper stopper_;
    std::optional<Service> service_;
    bool restarting_ = false;

    sys::SignalWatch term_watch_;
    sys::SignalWatch int_watch_;
    sys::SignalWatch reload_watch_;
    sys::SignalWatch restart_watch_;
    sys::Timer start_timer_;
    sys::Timer quiet_timer_;
    std::uint64_t events_seen_ = 0;
};

}  // namespace cgjob::daemon
