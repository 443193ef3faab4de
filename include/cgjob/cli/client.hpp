#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/cli/runner_control.hpp"

namespace cgjob::cli {

// What the runner's signals have told since the last look.
struct News {
    std::vector<JobEvent> events;
    std::vector<JobId> output_grew;
    // The daemon or the connection has changed: signals may be missing, and watches are gone.
    bool lost_track = false;

    [[nodiscard]] bool empty() const { return events.empty() && output_grew.empty() && !lost_track; }
};

struct DeadlinePassed {};

// The connection to a runner. A call is sent again until a daemon answers it. A runner that cannot be
// reached is a Failure with Errc::unavailable.
class Client {
public:
    using Request = std::function<sys::Message(const sys::Bus&)>;

    explicit Client(sys::Instance instance, Launch launch = Launch::if_crashed, Duration patience = 30s)
        : instance_(instance), launch_(launch), patience_(patience) {}
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    sys::Message send(const Request& request);

    template <class... Arguments>
    sys::Message call(const char* method, const Arguments&... arguments) {
        return send([&](const sys::Bus& bus) {
            sys::Message request = bus.new_call(api::manager, method);
            request.write(arguments...);
            return request;
        });
    }

    // For calls that must not take effect twice: from now on, one whose reply is lost fails.
    void never_repeat() { may_repeat_ = false; }

    // For a method without arguments whose purpose is also served by the daemon's absence.
    void call_if_there(const char* method);
    // The same without waiting. The daemon still hears it before any later client.
    void send_if_there(const char* method);
    // For calls that may be about millions of jobs.
    void allow_long_calls() { call_timeout_ = 1h; }

    // Before the first call: collect news, and once a daemon has answered, wait for ever if it vanishes.
    void follow() { following_ = true; }
    // No wait goes beyond this; DeadlinePassed is thrown instead.
    void set_deadline(MonoTime deadline) { deadline_ = deadline; }

    // Waits once. The news may be empty, as when the time, an interrupt or the runner's stop ended the wait.
    News await_news(std::optional<MonoTime> until = {});
    // Whether the bus has gone, or another daemon has taken the runner's name, since this was last asked. It
    // does not wait.
    bool take_change_of_daemon();
    // The runner has said that its stop is over, and the news before that has been taken.
    [[nodiscard]] bool stopped() const { return stopped_ && news_.events.empty(); }

private:
    void connect();
    void disconnect();
    std::optional<sys::Message> try_send(const Request& request, bool& maybe_delivered);
    [[nodiscard]] bool is_passing(const sys::BusError& error) const;
    Presence summon_unit_once();
    void take_signal(sys::Message& signal);
    void read_signals();
    void check_deadline() const;
    void sleep_until(std::optional<MonoTime> until);

    sys::Instance instance_;
    Launch launch_;
    Duration patience_;
    Duration call_timeout_ = 25s;
    std::optional<MonoTime> deadline_;
    bool following_ = false;
    bool ever_connected_ = false;
    bool stopped_ = false;
    bool daemon_changed_ = false;
    bool may_repeat_ = true;
    std::string daemon_;  // the unique name of the last one that answered
    News news_;
    std::vector<sys::Slot> matches_;  // they outlast the connection, which spares taking each back
    std::optional<sys::Bus> bus_;
};

}  // namespace cgjob::cli
