#pragma once

#include <map>
#include <string>

#include "cgjob/core/access.hpp"
#include "cgjob/sys/bus.hpp"

namespace cgjob::daemon {

// Learns who is calling: from the bus and the user database, never from the request.
class Gate {
public:
    explicit Gate(sys::Instance instance) : shared_bus_(instance == sys::Instance::system) {}

    // A stranger if any look-up fails.
    Caller identify(const sys::Message& request);

private:
    bool shared_bus_;
    // Asking blocks, so it is done once for each connection, whose name is never reused.
    std::map<std::string, Caller> callers_;
};

}  // namespace cgjob::daemon
