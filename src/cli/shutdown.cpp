#include <unistd.h>

#include <csignal>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/core/stop_policy.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag shutdown_flags[] = {
    {"mode", 0, "finish|drain|interrupt",
     "Let the running jobs finish, run the queued ones too, or stop them at once; else as configured"},
};

// Long enough for a restart, after which the daemon can still honour the mode.
constexpr Duration shutdown_patience = 3s;

// False if the daemon is down.
bool ask_to_stop(sys::Instance instance, const std::string& mode) {
    try {
        Client(instance, Launch::never, shutdown_patience).call("Shutdown", mode);
        return true;
    } catch (const Failure& failure) {
        if (failure.code() != Errc::unavailable) throw;
        return false;
    }
}

void shut_down_unit(sys::Instance instance, const std::string& mode) {
    std::optional<sys::Bus> bus;
    try {
        bus.emplace(instance);
    } catch (const sys::SystemFailure& failure) {
        // A user who has no manager has no jobs.
        if (instance == sys::Instance::user && failure.number() == ENOENT) return;
        throw;
    }
    // With a stop of its own under way, systemd does not restart a daemon that crashes meanwhile.
    stop_unit(*bus, ask_to_stop(instance, mode) ? sys::daemon_unit : sys::slice_unit);
}

void await_exit(const std::optional<sys::Process>& process) {
    if (process) static_cast<void>(process->wait_for_exit(std::nullopt));
}

void shut_down_standalone(const std::string& mode) {
    const sys::Fd state =
        sys::try_open(AT_FDCWD, sys::state_directory(sys::Instance::standalone), O_DIRECTORY);
    if (!state && errno == ENOENT) return;
    sys::check(state.get(), "open the runner's state folder");
    const auto holder = [&](const char* lock) { return sys::Process::holding(state.get(), lock); };

    // Found first, since afterwards the locks may be those of the next runner.
    const auto supervisor = holder(sys::supervisor_lock_name);
    const auto keeper = holder(sys::keeper_lock_name);
    const bool asked = ask_to_stop(sys::Instance::standalone, mode);
    if (asked && supervisor) return await_exit(supervisor);

    // First, or a waiting client would take this stop for a crash and undo it.
    unlinkat(state.get(), sys::standalone_wanted_name, 0);
    if (asked) return await_exit(keeper);
    for (const char* lock : {sys::supervisor_lock_name, sys::keeper_lock_name}) {
        const auto process = holder(lock);
        if (process) process->signal(SIGTERM);
        await_exit(process);
    }
}

int shut_down(const Invocation& invocation) {
    const auto chosen = invocation.value("mode", parse_name<StopMode>);
    const std::string mode(chosen ? name_of(*chosen) : "");
    if (invocation.instance == sys::Instance::standalone) {
        shut_down_standalone(mode);
    } else {
        shut_down_unit(invocation.instance, mode);
    }
    return 0;
}

}  // namespace

const Verb shutdown_verb{
    .name = "shutdown",
    .summary = "Stop the runner, and return when it has stopped; the queue is kept",
    .examples =
        "  cgjob shutdown\n"
        "  cgjob shutdown --mode drain",
    .flags = shutdown_flags,
    .run = shut_down,
};

}  // namespace cgjob::cli
