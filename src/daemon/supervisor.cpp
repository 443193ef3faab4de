#include "cgjob/daemon/supervisor.hpp"

#include <glib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cgjob/core/spelling.hpp"
#include "cgjob/daemon/private_bus.hpp"
#include "cgjob/daemon/spawn.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

// As in cgjob.service.
constexpr Duration restart_delay = 200ms;
constexpr Duration start_limit_interval = 60s;
constexpr std::size_t start_limit_burst = 20;
constexpr Duration usual_watchdog_period = 30s;

Duration chosen_watchdog_period() {
    const char* usec = g_getenv("WATCHDOG_USEC");
    return Duration(
        parse_integer(usec != nullptr ? usec : "", 1, INT64_MAX / 4).value_or(usual_watchdog_period.count()));
}

}  // namespace

Supervisor::Supervisor(std::string state_path, int state_directory, std::function<void()> on_ready)
    : state_path_(std::move(state_path)),
      state_directory_(state_directory),
      on_ready_(std::move(on_ready)),
      notices_(loop_, [this](const ucred& sender, std::string_view line) { on_notice(sender.pid, line); }),
      watchdog_period_(chosen_watchdog_period()),
      watchdog_timer_(loop_,
                      [this] {
                          sys::log(LOG_ERR, "the daemon hangs");
                          signal_daemon(SIGKILL);
                      }),
      daemon_timer_(loop_, [this] { start_daemon(); }),
      bus_timer_(loop_, [this] { start_bus(); }) {
    sys::check(prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
    signal_watches_.emplace_back(loop_, SIGCHLD, [this] { reap(); });
    // The last is how podman stops a container that it has given a cgroup with --systemd=always.
    for (const int number : {SIGTERM, SIGINT, SIGRTMIN + 3})
        signal_watches_.emplace_back(loop_, number, [this] { on_stop_signal(); });
    for (const int number : {SIGHUP, SIGUSR2}) {
        signal_watches_.emplace_back(loop_, number, [this, number] { signal_daemon(number); });
    }
    g_setenv("NOTIFY_SOCKET", notices_.address().c_str(), TRUE);
    g_setenv("WATCHDOG_USEC", std::to_string(watchdog_period_.count()).c_str(), TRUE);
    g_unsetenv("WATCHDOG_PID");
}

int Supervisor::run() {
    start_bus();
    start_daemon();
    while (!status_) loop_.run_turn();
    if (bus_) {
        // It has TERM blocked, as it inherited this process's mask.
        kill(*bus_, SIGKILL);
        waitpid(*bus_, nullptr, 0);
    }
    return *status_;
}

void Supervisor::start_bus() {
    bus_ = start_private_bus(state_path_);
}

// The daemon inherits the blocked signals, so one that is sent at once waits for its loop.
void Supervisor::start_daemon() {
    daemon_ = spawn({.argv = {sys::daemon_program(), "--supervised"}});
    if (stop_wanted_) signal_daemon(SIGTERM);
}

void Supervisor::signal_daemon(int number) const {
    if (daemon_) kill(*daemon_, number);
}

void Supervisor::on_notice(pid_t sender, std::string_view line) {
    if (sender != daemon_) return;
    if (line == "READY=1" && !std::exchange(was_ready_, true)) on_ready_();
    if (line == "STOPPING=1") stopping_ = true;
    if (line == "WATCHDOG=1") watchdog_timer_.set(sys::mono_now() + watchdog_period_);
}

void Supervisor::on_stop_signal() {
    stop_wanted_ = true;
    signal_daemon(SIGTERM);
    if (keeper_) keeper_->signal(SIGTERM);
}

void Supervisor::reap() {
    // What the daemon said last decides what its exit means.
    notices_.drain();
    for (siginfo_t exit{}; waitid(P_ALL, 0, &exit, WEXITED | WNOHANG) == 0 && exit.si_pid != 0; exit = {}) {
        if (exit.si_pid == daemon_) {
            notices_.drain();
            daemon_.reset();
            on_daemon_exit(exit);
        } else if (exit.si_pid == bus_) {
            bus_.reset();
            if (!was_ready_) fail(Errc::unavailable, "dbus-daemon did not start");
            bus_timer_.start(restart_delay);
        }
    }
}

void Supervisor::on_daemon_exit(const siginfo_t& exit) {
    watchdog_timer_.set(std::nullopt);
    const int status = exit.si_code == CLD_EXITED ? exit.si_status : 128 + exit.si_status;
    if (stopping_ && status != 0) return finish_stop_without_daemon();
    // A daemon that could not write its store has told the keeper nothing.
    if (const auto keeper =
            stopping_ ? sys::Process::holding(state_directory_, sys::keeper_lock_name) : std::nullopt)
        keeper->signal(SIGTERM);
    // A first start that fails is told to whoever asked for it, and not repeated.
    if (stopping_ || status == sys::lasting_fault_status ||
        (!was_ready_ && exit.si_code == CLD_EXITED && status != 0)) {
        status_ = status;
        return;
    }
    if (status == 0) return start_daemon();

    const MonoTime now = sys::mono_now();
    starts_.push_back(now);
    while (now - starts_.front() > start_limit_interval) starts_.pop_front();
    if (starts_.size() > start_limit_burst) {
        sys::log(LOG_ERR, "the daemon keeps failing, and is not restarted; running jobs go on");
        status_ = 1;
        return;
    }
    sys::log(LOG_WARNING, "the daemon ended with status {}; restarting it", status);
    daemon_timer_.start(restart_delay);
}

// The keeper has the stop's deadline, and exits when its jobs are gone.
void Supervisor::finish_stop_without_daemon() {
    keeper_ = sys::Process::holding(state_directory_, sys::keeper_lock_name);
    if (!keeper_) {
        status_ = 1;
        return;
    }
    keeper_watch_.emplace(loop_, keeper_->fd(), EPOLLIN, [this] { status_ = 1; });
}

}  // namespace cgjob::daemon
