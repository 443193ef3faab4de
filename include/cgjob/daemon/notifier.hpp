#pragma once

#include <optional>
#include <string>

#include "cgjob/sys/event_loop.hpp"

namespace cgjob::daemon {

// What the daemon tells its service manager, be that systemd or the standalone supervisor.
class Notifier {
public:
    explicit Notifier(sys::EventLoop& loop);

    // Throws if the manager cannot be told.
    void ready(const std::string& status);
    void stopping(const std::string& status);
    // Sent at a pace that a flood of jobs does not turn into a flood of messages.
    void set_status(std::string status);
    // The loop does this by itself, but a turn that changes a million jobs is at work too.
    void feed_watchdog();
    // Only for a wait that has this bound, or after real progress.
    static void ask_for_time(Duration time);
    // The last words of a daemon that cannot go on.
    static void fail(const std::string& reason);

private:
    void send_status();

    std::optional<Duration> watchdog_period_;
    sys::Timer watchdog_timer_;
    sys::Timer status_timer_;
    MonoTime next_status_;
    std::string status_;
    std::string sent_status_;
};

}  // namespace cgjob::daemon
