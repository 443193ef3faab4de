#include "cgjob/daemon/spawn.hpp"

#include <glib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "cgjob/core/error.hpp"

namespace cgjob::daemon {

pid_t spawn(const Spawn& process) {
    std::vector<const char*> argv;
    argv.reserve(process.argv.size() + 1);
    for (const auto& word : process.argv) argv.push_back(word.c_str());
    argv.push_back(nullptr);
    const GSpawnChildSetupFunc set_up = [](void* parent) {
        setsid();
        if (parent == nullptr) return;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != *static_cast<pid_t*>(parent)) _exit(1);
    };
    pid_t self = getpid();
    const int flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                      (process.outlives_parent ? 0 : G_SPAWN_DO_NOT_REAP_CHILD);
    const int target_fd = 3;
    GPid pid = 0;
    GError* error = nullptr;
    if (g_spawn_async_with_pipes_and_fds(
            process.folder.c_str(), argv.data(), nullptr, static_cast<GSpawnFlags>(flags), set_up,
            process.outlives_parent ? nullptr : &self, -1, -1, -1, &process.passed_fd, &target_fd,
            process.passed_fd >= 0 ? 1 : 0, &pid, nullptr, nullptr, nullptr, &error) == FALSE) {
        const std::unique_ptr<GError, void (*)(GError*)> owner(error, g_error_free);
        fail(Errc::unavailable, "{}", error->message);
    }
    return pid;
}

}  // namespace cgjob::daemon
