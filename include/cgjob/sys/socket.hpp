#pragma once

#include <sys/socket.h>

#include <string>

#include "cgjob/sys/fd.hpp"

// Non-blocking Unix stream sockets, in folders of any path length.
namespace cgjob::sys {

// Replaces a socket file that is there, so the caller must hold the lock that goes with it.
Fd listen_socket(const std::string& folder, const std::string& name);
Fd connect_socket(const std::string& folder, const std::string& name);

ucred socket_peer(int socket);

}  // namespace cgjob::sys
