#pragma once

#include "cgjob/sys/bus.hpp"

namespace cgjob::sys {

inline constexpr Endpoint service_manager{"org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                                          "org.freedesktop.systemd1.Manager"};

// A call such as StartUnit or StopUnit. The mode is "replace", or "fail" to leave a queued job alone.
inline Message unit_job(const Bus& bus, const char* method, const std::string& unit,
                        const std::string& mode) {
    Message call = bus.new_call(service_manager, method);
    call.write(unit, mode);
    return call;
}

// The reply is a variant.
inline Message property_query(const Bus& bus, const Endpoint& of, const std::string& name) {
    Message call = bus.new_call({of.service, of.path, "org.freedesktop.DBus.Properties"}, "Get");
    call.write(std::string(of.interface), name);
    return call;
}

template <class T>
T read_property(Message reply) {
    T value{};
    reply.read_container('v', [&] { value = reply.read<T>(); });
    return value;
}

}  // namespace cgjob::sys
