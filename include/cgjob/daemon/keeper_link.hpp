#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cgjob/core/range_map.hpp"
#include "cgjob/sys/process.hpp"
#include "cgjob/wire/channel.hpp"
#include "cgjob/wire/messages.hpp"

namespace cgjob::daemon {

// The connection to the keeper, which is made again, with a new keeper if need be, whenever it is lost.
class KeeperLink {
public:
    struct Handlers {
        std::function<void()> start_keeper;
        std::function<void(wire::FromKeeper)> received;
        std::function<void(bool heard_out)> lost;
    };

    KeeperLink(sys::EventLoop& loop, std::string folder, Handlers handlers);

    // The two have shaken hands.
    [[nodiscard]] bool connected() const { return welcomed_ && channel_->is_open(); }
    // It is from another release than this daemon, and holds nothing that a new one would lack.
    [[nodiscard]] bool worth_replacing() const { return connected() && outdated_ && held_inputs_.empty(); }

    // Dropped if there is no connection.
    void send(const wire::ToKeeper& message, sys::Fd attachment = {});
    void flush();
    void end_turn();

    // Leaves the keeper's messages unread for a time, or until `catch_up`.
    void ignore_for(Duration time);
    void catch_up();
    // Receives, and nothing else, until `done` or the end of the time or of the connection.
    void listen_until(const std::function<bool()>& done, Duration time);

    // Hangs up without a call of `lost`, and stays away until `resume`.
    void suspend();
    void resume();
    // Tells the keeper to exit, and starts a new one once it has.
    void replace();
    // Tells the keeper to exit, and starts none.
    void dismiss();
    [[nodiscard]] bool keeper_has_left() const { return !channel_ && !exit_watch_; }

private:
    void connect();
    void receive(std::string_view bytes);
    void ask_to_leave();
    void await_exit();

    sys::EventLoop& loop_;
    std::string folder_;
    Handlers handlers_;
    sys::Timer retry_timer_;
    sys::Timer nap_timer_;
    Duration retry_pause_{};
    std::optional<wire::Channel> channel_;
    std::optional<sys::Process> process_;
    std::optional<sys::IoWatch> exit_watch_;
    IdSet held_inputs_;
    bool wanted_ = true;
    bool welcomed_ = false;
    bool leaving_ = false;
    bool outdated_ = false;
    bool replaced_once_ = false;
};

}  // namespace cgjob::daemon
