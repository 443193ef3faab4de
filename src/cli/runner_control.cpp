#include "cgjob/cli/runner_control.hpp"

#include <glib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cgjob/sys/files.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::cli {
namespace {

// The program exits once a runner is ready, or after it has said why there will be none.
void spawn_standalone() {
    const std::string program = sys::daemon_program();
    std::array<const char*, 4> argv = {program.c_str(), "--standalone", "--detach", nullptr};
    // If it were inherited as ignored, there would be no exit status.
    std::signal(SIGCHLD, SIG_DFL);
    int status = 0;
    g_autoptr(GError) error = nullptr;
    if (g_spawn_sync(
            nullptr, const_cast<char**>(argv.data()), nullptr, G_SPAWN_STDOUT_TO_DEV_NULL,
            [](void*) { sys::reset_signals(); }, nullptr, nullptr, nullptr, &status, &error) == FALSE) {
        fail(Errc::failed, "cannot start the standalone runner: {}; install cgjob again", error->message);
    }
    if (status != 0) fail(Errc::failed, "the standalone runner did not start");
}

}  // namespace

Presence summon_standalone(Launch launch) {
    const sys::Fd state =
        sys::try_open(AT_FDCWD, sys::state_directory(sys::Instance::standalone), O_DIRECTORY);
    if (state && sys::lock_holder(state.get(), sys::supervisor_lock_name)) return Presence::on_its_way;
    const bool crashed = state && faccessat(state.get(), sys::standalone_wanted_name, F_OK, 0) == 0;
    if (launch < (crashed ? Launch::if_crashed : Launch::if_stopped)) return Presence::stopped;
    spawn_standalone();
    return Presence::on_its_way;
}

std::string explain_absence(sys::Instance instance, Presence presence) {
    const std::string_view name = sys::instance_name(instance);
    const bool standalone = instance == sys::Instance::standalone;
    const char* systemctl = instance == sys::Instance::user ? "systemctl --user" : "systemctl";
    if (presence == Presence::stopped) {
        return fmt::format("the {} runner is stopped; {}", name,
                           standalone ? "the next submission starts it, as does: cgjobd --standalone --detach"
                                      : fmt::format("start it with: {} start cgjob", systemctl));
    }
    return fmt::format(
        "the {} runner {}; see {}", name, presence == Presence::failed ? "has failed" : "does not answer",
        standalone ? fmt::format("{}/{}", sys::state_directory(instance), sys::standalone_log_name)
                   : fmt::format("{} status cgjob", systemctl));
}

}  // namespace cgjob::cli
