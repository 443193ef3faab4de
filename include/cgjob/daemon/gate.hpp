#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cgjob/sys/bus.hpp"

namespace cgjob::daemon {

// Decides who may use the runner: its own user. The bus's policy says the same, but other programs'
// policies can open holes in that.
class Gate {
public:
    explicit Gate(sys::Instance instance) : shared_bus_(instance == sys::Instance::system) {}

    // The caller's uid, as the bus gives it. Throws Errc::access_denied, also if it cannot be learnt.
    std::uint32_t admit(const sys::Message& request);

private:
    bool shared_bus_;
    // Asking blocks, so it is done once for each connection, whose name is never reused.
    std::map<std::string, std::uint32_t> callers_;
};

}  // namespace cgjob::daemon
