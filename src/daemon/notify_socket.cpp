#include "cgjob/daemon/notify_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>

namespace cgjob::daemon {

NotifySocket::NotifySocket(sys::EventLoop& loop, Receiver receiver)
    : socket_(sys::check(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket")),
      receiver_(std::move(receiver)),
      watch_(loop, socket_.get(), EPOLLIN, [this] { drain(); }) {
    const int on = 1;
    sys::check(setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on), "ask for credentials");
    // Without a name, the kernel picks an abstract one.
    sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
    sys::check(bind(socket_.get(), reinterpret_cast<sockaddr*>(&name), sizeof name.sun_family),
               "bind a socket");
    socklen_t size = sizeof name;
    sys::check(getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&name), &size), "name a socket");
    address_ = fmt::format("@{}", &name.sun_path[1]);
}

void NotifySocket::drain() {
    for (;;) {
        std::array<char, 4096> text{};
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
        iovec part{text.data(), text.size()};
        msghdr header{.msg_iov = &part,
                      .msg_iovlen = 1,
                      .msg_control = control.data(),
                      .msg_controllen = control.size()};
        const ssize_t size = recvmsg(socket_.get(), &header, 0);
        if (size < 0) return;
        ucred sender{};
        std::memcpy(&sender, CMSG_DATA(reinterpret_cast<cmsghdr*>(control.data())), sizeof sender);
        for (std::string_view rest(text.data(), size); !rest.empty();) {
            const std::string_view line = rest.substr(0, rest.find('\n'));
            receiver_(sender.pid, line);
            rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        }
    }
}

}  // namespace cgjob::daemon
