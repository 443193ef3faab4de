#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "cgjob/wire/channel.hpp"
#include "cgjob/wire/messages.hpp"

namespace cgjob::keeper {

// The keeper's socket. The last connection that said Hello is the daemon, and only it is heard.
class DaemonLink {
public:
    using Receiver = std::function<void(wire::ToKeeper message, sys::Fd attachment)>;

    DaemonLink(sys::EventLoop& loop, const std::string& folder, Receiver receiver);

    [[nodiscard]] bool connected() const { return daemon_ != nullptr && daemon_->is_open(); }
    void tell(const wire::FromKeeper& message);
    // True if the daemon is sure to read it, unless it dies; if false, it never will.
    bool tell_now(const wire::FromKeeper& message);
    void end_turn();
    // For good.
    void hang_up();

private:
    void accept();
    void receive(wire::Channel& from, std::string_view bytes);

    sys::EventLoop& loop_;
    Receiver receiver_;
    sys::Fd listener_;
    std::optional<sys::IoWatch> listener_watch_;
    sys::Timer accept_timer_;
    std::list<std::optional<wire::Channel>> channels_;
    wire::Channel* daemon_ = nullptr;
};

}  // namespace cgjob::keeper
