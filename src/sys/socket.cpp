#include "cgjob/sys/socket.hpp"

#include <sys/un.h>
#include <unistd.h>

namespace cgjob::sys {
namespace {

// Binds or connects a new socket. An address holds only 107 bytes, so it goes through the folder's fd.
Fd socket_at(const std::string& folder, const std::string& name,
             int (*attach)(int, const sockaddr*, socklen_t), std::string_view verb) {
    const Fd directory = try_open(AT_FDCWD, folder, O_PATH | O_DIRECTORY);
    check(directory.get(), "{} {}/{}", verb, folder, name);
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", directory.get(),
                     name);
    Fd end(check(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "make a socket"));
    check(attach(end.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "{} {}/{}", verb,
          folder, name);
    return end;
}

}  // namespace

Fd listen_socket(const std::string& folder, const std::string& name) {
    unlink((folder + "/" + name).c_str());
    Fd listener = socket_at(folder, name, bind, "listen on");
    check(listen(listener.get(), SOMAXCONN), "listen on {}/{}", folder, name);
    return listener;
}

Fd connect_socket(const std::string& folder, const std::string& name) {
    return socket_at(folder, name, connect, "connect to");
}

ucred socket_peer(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    check(getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "identify a socket's peer");
    return peer;
}

}  // namespace cgjob::sys
