#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

#include "cgjob/sys/event_loop.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::daemon {

// The receiving end of sd_notify.
class NotifySocket {
public:
    // Gets each line, such as "READY=1", with the pid that the kernel gives for its sender.
    using Receiver = std::function<void(pid_t sender, std::string_view line)>;

    NotifySocket(sys::EventLoop& loop, Receiver receiver);

    // For $NOTIFY_SOCKET.
    [[nodiscard]] const std::string& address() const { return address_; }
    void drain();

private:
    sys::Fd socket_;
    std::string address_;
    Receiver receiver_;
    sys::IoWatch watch_;
};

}  // namespace cgjob::daemon
