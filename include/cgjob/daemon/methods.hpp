#pragma once

#include <span>

#include "cgjob/core/selector.hpp"
#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/stopper.hpp"
#include "cgjob/daemon/watches.hpp"

// The manager's methods. dbus/org.cgjob.Runner1.Manager.xml says what each does.
namespace cgjob::daemon {

// What the methods work on.
struct Parts {
    Engine& engine;
    config::ConfigSource& config;
    Watches& watches;
    Stopper& stopper;
};

struct Call : Parts {
    sys::Bus& bus;
    sys::Message request;
    sys::Message reply;
    std::uint32_t caller;

    [[nodiscard]] store::Database& database() const { return engine.store().database(); }
};

struct Method {
    const char* name;
    const char* in;
    const char* out;
    const char* argument_names;  // each ended by a NUL
    // Fills the reply, which is sent after the next commit, or throws.
    void (*run)(Call& call);
};

std::span<const Method> submit_methods();
std::span<const Method> read_methods();
std::span<const Method> job_methods();
std::span<const Method> queue_methods();
std::span<const Method> control_methods();

void submit_graph(Call& call);

// Reads an a{sv}.
Selector read_selector(Call& call);

}  // namespace cgjob::daemon
