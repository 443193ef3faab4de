#pragma once

#include <sys/socket.h>

#include <functional>
#include <string>
#include <string_view>

#include "cgjob/sys/event_loop.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {

// The receiving end of sd_notify. Anyone can send to it. Files that come with a message are closed, which is
// the answer to BARRIER=1.
class NotifySocket {
public:
    // Gets each line, such as "READY=1", with what the kernel says of its sender.
    using Receiver = std::function<void(const ucred& sender, std::string_view line)>;

    NotifySocket(EventLoop& loop, Receiver receiver);

    // For $NOTIFY_SOCKET.
    [[nodiscard]] const std::string& address() const { return address_; }
    // Takes all that was sent before now.
    void drain();

private:
    void receive(int most_messages);

    Fd socket_;
    std::string address_;
    Receiver receiver_;
    IoWatch watch_;
};

}  // namespace cgjob::sys
