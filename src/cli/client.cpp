#include "cgjob/cli/client.hpp"

#include <algorithm>

#include "cgjob/cli/interrupts.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

// Even a deadline that has passed leaves a daemon the time to answer.
constexpr Duration least_call_timeout = 1s;

bool found_nobody(const sys::BusError& error) {
    return error.name() == SD_BUS_ERROR_SERVICE_UNKNOWN || error.name() == SD_BUS_ERROR_NAME_HAS_NO_OWNER;
}

[[noreturn]] void throw_refusal(const sys::BusError& error) {
    throw Failure({api::error_code(error.name()).value_or(Errc::failed), error.what()});
}

[[noreturn]] void throw_no_bus(sys::Instance instance, const sys::SystemFailure& failure) {
    fail(Errc::unavailable, "{}; {}", failure.what(),
         instance == sys::Instance::system
             ? "start the system bus with: systemctl start dbus"
             : "there is no user bus: install dbus-user-session and log in again, or have root run "
               "loginctl enable-linger for this user");
}

}  // namespace

bool Client::is_passing(const sys::BusError& error) const {
    return !bus_->is_open() || found_nobody(error) || error.name() == SD_BUS_ERROR_NO_REPLY ||
           error.name() == SD_BUS_ERROR_DISCONNECTED || error.name() == SD_BUS_ERROR_TIMEOUT ||
           api::error_code(error.name()) == Errc::unavailable;
}

std::optional<sys::Message> Client::try_send(const Request& request, bool& maybe_delivered) {
    try {
        if (!bus_) connect();
    } catch (const sys::SystemFailure& failure) {
        disconnect();
        if (instance_ != sys::Instance::standalone && !ever_connected_) throw_no_bus(instance_, failure);
        if (failure.number() == EACCES) throw;
        return std::nullopt;
    }
    try {
        const Duration left = deadline_ ? *deadline_ - sys::mono_now() : call_timeout_;
        return bus_->call(request(*bus_), std::clamp(left, least_call_timeout, call_timeout_));
    } catch (const sys::BusError& error) {
        if (!is_passing(error)) throw_refusal(error);
        const bool refused = found_nobody(error) || api::error_code(error.name()) == Errc::unavailable;
        maybe_delivered = maybe_delivered || !refused;
    } catch (const sys::SystemFailure&) {
        if (bus_->is_open()) throw;
    }
    return std::nullopt;
}

sys::Message Client::send(const Request& request) {
    bool maybe_delivered = false;
    std::optional<MonoTime> give_up_at;
    for (Duration pause = 5ms;; pause += pause / 2) {
        if (auto reply = try_send(request, maybe_delivered)) {
            const std::string previous = std::exchange(daemon_, reply->sender());
            if (give_up_at || (!previous.empty() && previous != daemon_)) news_.lost_track = true;
            launch_ = std::min(launch_, Launch::if_crashed);
            return std::move(*reply);
        }
        if (maybe_delivered && !may_repeat_) {
            fail(Errc::unavailable,
                 "the runner went away before it answered, and may or may not have acted; see cgjob list");
        }
        read_signals();
        if (stopped_) fail(Errc::unavailable, "{}", explain_absence(instance_, Presence::stopped));
        check_deadline();

        // After one interrupt, jobs that may exist still have to be cancelled.
        const int interrupts = interrupts_received();
        if (interrupts > (maybe_delivered || !daemon_.empty() ? 1 : 0)) {
            fail(Errc::unavailable,
                 "interrupted while the runner was away; see cgjob list for what it still has");
        }
        const bool endless = following_ && !daemon_.empty() && interrupts == 0;
        if (endless || !give_up_at) give_up_at = sys::mono_now() + patience_;

        Presence presence = Presence::on_its_way;
        if (instance_ == sys::Instance::standalone) {
            presence = summon_standalone(launch_);
        } else if (bus_ && !endless) {
            presence = summon_unit_once();
        }
        if (presence != Presence::on_its_way || (!endless && sys::mono_now() > *give_up_at)) {
            fail(Errc::unavailable, "{}", explain_absence(instance_, presence));
        }

        // A follower that has a bus is woken when the name gets an owner.
        pause = std::min<Duration>(pause, !endless ? 100ms : bus_ ? 10s : 1s);
        sleep_until(sys::mono_now() + pause);
    }
}

// A unit that is down again after this client started it has failed to start.
Presence Client::summon_unit_once() {
    try {
        if (const Presence presence = unit_presence(*bus_); presence == Presence::on_its_way ||
                                                            instance_ != sys::Instance::user ||
                                                            launch_ != Launch::if_stopped) {
            return presence;
        }
        start_user_unit(*bus_);
        launch_ = Launch::if_crashed;
    } catch (const sys::BusError& error) {
        // After a restart of the bus, systemd too needs a moment to come back.
        if (!is_passing(error)) throw;
    }
    return Presence::on_its_way;
}

void Client::call_if_there(const char* method) {
    try {
        if (bus_) bus_->call(bus_->new_call(api::manager, method), least_call_timeout);
    } catch (const Failure&) {
        // The caller has nothing more to learn from the runner.
    }
}

void Client::send_if_there(const char* method) {
    if (!bus_ || !bus_->is_open()) return;
    bus_->new_call(api::manager, method).send();
    bus_->flush();
}

}  // namespace cgjob::cli
