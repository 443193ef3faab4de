#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cgjob/core/time.hpp"
#include "cgjob/sys/bus_message.hpp"
#include "cgjob/sys/event_loop.hpp"
#include "cgjob/sys/instance.hpp"

namespace cgjob::sys {

// An error reply, or the failure to get any.
class BusError : public Failure {
public:
    explicit BusError(const sd_bus_error& error);
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    std::string name_;
};

// Where a method or a signal lives.
struct Endpoint {
    const char* service;
    const char* path;
    const char* interface;
};

inline constexpr Endpoint bus_driver{"org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"};

// A match, a pending call or an object, cancelled by its destruction.
struct SlotRelease {
    void operator()(sd_bus_slot* slot) const { sd_bus_slot_unref(slot); }
};
using Slot = std::unique_ptr<sd_bus_slot, SlotRelease>;

class Bus {
public:
    using Handler = std::function<void(Message&)>;

    // Connects to the bus that the instance lives on; throws if nothing listens there.
    explicit Bus(Instance instance);

    [[nodiscard]] sd_bus* get() const { return bus_.get(); }
    [[nodiscard]] bool is_open() const { return sd_bus_is_open(get()) > 0; }

    void attach(EventLoop& loop);
    // Without a loop: handles one message that has arrived, and says whether there was one.
    bool process();
    void flush();

    [[nodiscard]] Message new_call(const Endpoint& to, const char* method) const;
    [[nodiscard]] Message new_signal(const Endpoint& from, const char* name) const;

    // Throws BusError.
    Message call(const Message& request, Duration timeout = 25s);
    // The handler also gets an error reply, which `throw_if_error` turns into a BusError.
    [[nodiscard]] Slot call_async(const Message& request, Handler handler);
    // Takes effect before any later call on this connection. A null name is every signal.
    [[nodiscard]] Slot match(const Endpoint& from, const char* name, Handler handler);
    [[nodiscard]] Slot match(const std::string& rule, Handler handler);

private:
    std::unique_ptr<sd_bus, sd_bus* (*)(sd_bus*)> bus_;
};

void throw_if_error(const Message& reply);

}  // namespace cgjob::sys
