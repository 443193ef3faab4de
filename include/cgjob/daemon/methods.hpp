#pragma once

#include <span>

#include "cgjob/core/access.hpp"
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
    Caller caller;
    // Set by a method that has much to do and has changed nothing yet. It is called once a loop turn until it
    // returns true. One such call goes on at a time, and the others begin anew when their turn comes.
    std::function<bool(Call&)> rest;

    // Throws unless the caller has this right to the job, if there is such a job.
    void require(Right right, JobId job) const;
    void watch(std::span<const IdRange> ids) const { watches.add(bus, request, caller.uid, ids); }

    [[nodiscard]] store::Database& database() const { return engine.store().database(); }
};

struct Method {
    const char* name;
    const char* in;
    const char* out;
    const char* argument_names;  // each ended by a NUL
    // What it takes to call it at all. Its jobs are checked as it reads them.
    Right right;
    // Fills the reply, which is sent after the next commit, or throws.
    void (*run)(Call& call);
};

std::span<const Method> submit_methods();
std::span<const Method> read_methods();
std::span<const Method> job_methods();
std::span<const Method> queue_methods();
std::span<const Method> control_methods();

void submit_graph(Call& call);

// Reads an a{sv}, and narrows it to the jobs that the caller means and has this right to.
Selector read_selector(Call& call, Right right = Right::own);

}  // namespace cgjob::daemon
