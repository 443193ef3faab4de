#include "cgjob/daemon/notifier.hpp"

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration status_pace = 250ms;

// A newline in the status would add a field.
int notify(std::string_view fields, const std::string& status) {
    return sd_notify(0, fmt::format("{}STATUS={}", fields, sys::printable(status)).c_str());
}

}  // namespace

Notifier::Notifier(sys::EventLoop& loop)
    : watchdog_timer_(loop, [this] { feed_watchdog(); }), status_timer_(loop, [this] { send_status(); }) {
    if (std::uint64_t usec = 0; sd_watchdog_enabled(0, &usec) > 0) watchdog_period_ = Duration(usec);
    watchdog_timer_.start(0s);
}

void Notifier::feed_watchdog() {
    if (!watchdog_period_) return;
    sd_notify(0, "WATCHDOG=1");
    // systemd's watchdog is off during a stop, which has no timeout either: this ends a daemon that hangs
    // then.
    alarm(static_cast<unsigned>(2 * *watchdog_period_ / 1s + 1));
    watchdog_timer_.start(*watchdog_period_ / 2);
}

void Notifier::ready(const std::string& status) {
    sys::check_sd(notify("READY=1\n", status), "notify the service manager that the runner is ready");
    status_ = sent_status_ = status;
}

void Notifier::stopping(const std::string& status) {
    notify("STOPPING=1\n", status);
    status_ = sent_status_ = status;
}

void Notifier::set_status(std::string status) {
    status_ = std::move(status);
    if (status_ == sent_status_ || status_timer_.armed()) return;
    if (sys::mono_now() >= next_status_) return send_status();
    status_timer_.set(next_status_);
}

void Notifier::send_status() {
    notify("", status_);
    sent_status_ = status_;
    next_status_ = sys::mono_now() + status_pace;
}

void Notifier::fail(const std::string& reason) {
    notify("", reason);
}

void Notifier::ask_for_time(Duration time) {
    sd_notify(0, fmt::format("EXTEND_TIMEOUT_USEC={}", time.count()).c_str());
}

}  // namespace cgjob::daemon
