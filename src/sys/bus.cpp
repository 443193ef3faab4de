#include "cgjob/sys/bus.hpp"

#include "cgjob/sys/barrier.hpp"
#include "cgjob/sys/socket.hpp"

namespace cgjob::sys {
namespace {

int deliver(sd_bus_message* raw, void* handler, sd_bus_error*) {
    return behind_barrier([&] {
        Message message(raw);
        (*static_cast<Bus::Handler*>(handler))(message);
    });
}

// Calls `subscribe(&slot, userdata)`, and ties the handler's life to the slot's.
template <class Subscribe>
Slot subscription(Bus::Handler handler, Subscribe subscribe) {
    auto owned = std::make_unique<Bus::Handler>(std::move(handler));
    sd_bus_slot* slot = nullptr;
    check_sd(subscribe(&slot, owned.get()), "send to the bus");
    sd_bus_slot_set_destroy_callback(slot, [](void* done) { delete static_cast<Bus::Handler*>(done); });
    static_cast<void>(owned.release());
    return Slot(slot);
}

// A session bus of its own, as under dbus-run-session, is not where the user's services are.
Fd connect_to_bus(Instance instance) {
    const std::string folder =
        instance == Instance::user ? user_runtime_directory() : state_directory(instance);
    return connect_socket(folder, bus_socket_name);
}

}  // namespace

BusError::BusError(const sd_bus_error& error)
    : Failure({Errc::failed, error.message != nullptr ? error.message : error.name}), name_(error.name) {}

Bus::Bus(Instance instance) : bus_(nullptr, sd_bus_close_unref) {
    sd_bus* bus = nullptr;
    if (instance == Instance::system) {
        check_sd(sd_bus_open_system(&bus), "connect to the system bus");
        bus_.reset(bus);
        return;
    }
    Fd socket = connect_to_bus(instance);
    check_sd(sd_bus_new(&bus), "connect to the bus");
    bus_.reset(bus);
    check_sd(sd_bus_set_fd(bus, socket.get(), socket.get()), "connect to the bus");
    socket.release();
    sd_bus_set_bus_client(bus, 1);
    // Only its own user can reach this bus.
    sd_bus_set_trusted(bus, 1);
    check_sd(sd_bus_start(bus), "connect to the bus");
}

void Bus::attach(EventLoop& loop) {
    check_sd(sd_bus_attach_event(get(), loop.get(), 0), "attach the bus to the event loop");
}

bool Bus::process() {
    const int status = sd_bus_process(get(), nullptr);
    rethrow_parked();
    return status > 0;
}

void Bus::flush() {
    sd_bus_flush(get());
}

Message Bus::new_call(const Endpoint& to, const char* method) const {
    sd_bus_message* call = nullptr;
    check_sd(sd_bus_message_new_method_call(get(), &call, to.service, to.path, to.interface, method),
             "make a bus call");
    return Message::adopt(call);
}

Message Bus::new_signal(const Endpoint& from, const char* name) const {
    sd_bus_message* signal = nullptr;
    check_sd(sd_bus_message_new_signal(get(), &signal, from.path, from.interface, name), "make a bus signal");
    return Message::adopt(signal);
}

Message Bus::call(const Message& request, Duration timeout) {
    sd_bus_error error{};
    const std::unique_ptr<sd_bus_error, void (*)(sd_bus_error*)> owner(&error, sd_bus_error_free);
    sd_bus_message* reply = nullptr;
    if (sd_bus_call(get(), request.get(), timeout.count(), &error, &reply) < 0) throw BusError(error);
    return Message::adopt(reply);
}

Slot Bus::call_async(const Message& request, Handler handler) {
    return subscription(std::move(handler), [&](sd_bus_slot** slot, void* userdata) {
        return sd_bus_call_async(get(), slot, request.get(), deliver, userdata, 0);
    });
}

Slot Bus::match(const Endpoint& from, const char* name, Handler handler) {
    return match(fmt::format("type='signal',sender='{}',path='{}',interface='{}'{}", from.service, from.path,
                             from.interface, name != nullptr ? fmt::format(",member='{}'", name) : ""),
                 std::move(handler));
}

// The bus checks who sent a broadcast. Any peer may address a signal to this one, and sd-bus would take it
// for the rule's well-known sender.
Slot Bus::match(const std::string& rule, Handler handler) {
    auto if_broadcast = [hear = std::move(handler)](Message& signal) {
        if (sd_bus_message_get_destination(signal.get()) == nullptr) hear(signal);
    };
    return subscription(std::move(if_broadcast), [&](sd_bus_slot** slot, void* userdata) {
        return sd_bus_add_match_async(get(), slot, rule.c_str(), deliver, nullptr, userdata);
    });
}

void throw_if_error(const Message& reply) {
    if (const sd_bus_error* error = sd_bus_message_get_error(reply.get())) throw BusError(*error);
}

}  // namespace cgjob::sys
