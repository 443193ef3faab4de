#pragma once

#include <csignal>
#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <string>

#include "cgjob/sys/notify_socket.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::daemon {

// Does for a standalone runner what systemd does for the others: it runs the bus and the daemon, restarts
// them, keeps the watchdog, passes on signals, and reaps orphans, so that it can be a container's init.
class Supervisor {
public:
    Supervisor(std::string state_path, int state_directory, std::function<void()> on_ready);

    // Returns the exit status.
    int run();

private:
    void start_daemon();
    void start_bus();
    void on_notice(pid_t sender, std::string_view line);
    void on_stop_signal();
    void signal_daemon(int number) const;
    void reap();
    void on_daemon_exit(const siginfo_t& exit);
    void finish_stop_without_daemon();

    std::string state_path_;
    int state_directory_;
    std::function<void()> on_ready_;
    sys::EventLoop loop_;
    sys::NotifySocket notices_;
    std::list<sys::SignalWatch> signal_watches_;
    Duration watchdog_period_;
    sys::Timer watchdog_timer_;
    sys::Timer daemon_timer_;
    sys::Timer bus_timer_;

    std::optional<pid_t> daemon_;
    std::optional<pid_t> bus_;
    std::optional<sys::Process> keeper_;
    std::optional<sys::IoWatch> keeper_watch_;
    std::deque<MonoTime> starts_;
    bool was_ready_ = false;
    bool stop_wanted_ = false;
    bool stopping_ = false;
    std::optional<int> status_;
};

}  // namespace cgjob::daemon
