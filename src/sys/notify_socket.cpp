#include "cgjob/sys/notify_socket.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>

namespace cgjob::sys {
namespace {

// A sender that never pauses must not keep the loop from its other work.
constexpr int notices_at_once = 8;
// Twice the net.unix.max_dgram_qlen that systemd sets.
constexpr int longest_notice_queue = 1024;

}  // namespace

NotifySocket::NotifySocket(EventLoop& loop, Receiver receiver)
    : socket_(check(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket")),
      receiver_(std::move(receiver)),
      watch_(loop, socket_.get(), EPOLLIN, [this] { receive(notices_at_once); }) {
    const int on = 1;
    check(setsockopt(socket_.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on), "ask for credentials");
    // Without a name, the kernel picks an abstract one.
    sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
    check(bind(socket_.get(), reinterpret_cast<sockaddr*>(&name), sizeof name.sun_family), "bind a socket");
    socklen_t size = sizeof name;
    check(getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&name), &size), "name a socket");
    address_ = fmt::format("@{}", &name.sun_path[1]);
}

void NotifySocket::drain() {
    receive(longest_notice_queue);
}

void NotifySocket::receive(int most_messages) {
    for (int count = 0; count < most_messages; ++count) {
        std::array<char, 64 << 10> text;  // NOLINT(*-member-init): filled by recvmsg
        // With room for the credentials alone, the kernel closes the files itself.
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
            receiver_(sender, line);
            rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        }
    }
}

}  // namespace cgjob::sys
