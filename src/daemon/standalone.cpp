#include "cgjob/daemon/standalone.hpp"

#include <glib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "cgjob/api/names.hpp"
#include "cgjob/daemon/standalone_cgroup.hpp"
#include "cgjob/daemon/supervisor.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

constexpr off_t largest_kept_log = 1 << 20;
constexpr Duration rival_patience = 60s;

int supervise(const std::string& state_path, int state, std::function<void()> on_ready) {
    const StandaloneCgroup cgroup(state_path);
    sys::try_open(state, sys::standalone_wanted_name, O_WRONLY | O_CREAT);
    const auto unwant = [&] { unlinkat(state, sys::standalone_wanted_name, 0); };
    try {
        const int status = Supervisor(state_path, state, std::move(on_ready)).run();
        unwant();
        return status;
    } catch (const Failure&) {
        unwant();
        throw;
    }
}

bool runner_answers() {
    try {
        sys::Bus bus(sys::Instance::standalone);
        return bus
            .call(bus.new_call(sys::bus_driver, "NameHasOwner").write(std::string(api::manager.service)))
            .read<bool>();
    } catch (const Failure&) {
        return false;
    }
}

// The runner lasts far longer than the command that happened to start it, and must not keep its secrets.
void forget_environment() {
    const std::unique_ptr<char*, void (*)(char**)> names(g_listenv(), g_strfreev);
    for (char** name = names.get(); *name != nullptr; ++name) {
        const auto matches = [word = std::string_view(*name)](std::string_view kept) {
            return kept.ends_with('_') ? word.starts_with(kept) : word == kept;
        };
        const auto kept =
            std::to_array<std::string_view>({"HOME", "PATH", "XDG_", "CGJOB_", "LD_", "WATCHDOG_USEC",
                                             "SLURM_CONF", "SLURM_CONF_SERVER", "ASAN_", "UBSAN_"});
        if (std::none_of(kept.begin(), kept.end(), matches)) g_unsetenv(*name);
    }
}

// In the forked child. Writes one byte to `verdict` if there is a runner.
int run_detached(const std::string& state_path, int state, sys::Fd verdict) {
    const auto succeed = [&] {
        [[maybe_unused]] const auto written = write(verdict.get(), "y", 1);
        verdict = {};
    };
    // Another supervisor may be starting, running or on its way out, and nothing tells which.
    for (const MonoTime end = sys::mono_now() + rival_patience; sys::mono_now() < end;
         std::this_thread::sleep_for(10ms)) {
        if (const auto lock = sys::try_lock(state, sys::supervisor_lock_name))
            return supervise(state_path, state, succeed);
        if (runner_answers()) {
            succeed();
            return 0;
        }
    }
    fail(Errc::unavailable, "another runner has {}, but does not answer", state_path);
}

}  // namespace

int run_standalone() {
    const std::string state_path = sys::state_directory(sys::Instance::standalone);
    const sys::Fd state = sys::open_private_directory(state_path);
    const auto lock = sys::try_lock(state.get(), sys::supervisor_lock_name);
    if (!lock) fail(Errc::unavailable, "a runner is already using {}", state_path);
    return supervise(state_path, state.get(), [] {});
}

int detach_standalone() {
    closefrom(3);
    const std::string state_path = sys::state_directory(sys::Instance::standalone);
    const sys::Fd state = sys::open_private_directory(state_path);
    // The runner must not hold on to the caller's stderr, which may be a pipe that someone waits on.
    const sys::Fd log = sys::open(state.get(), sys::standalone_log_name, O_RDWR | O_CREAT | O_APPEND);
    if (lseek(log.get(), 0, SEEK_END) > largest_kept_log)
        sys::check(ftruncate(log.get(), 0), "empty the runner's log");
    const off_t log_start = lseek(log.get(), 0, SEEK_END);

    sys::Pipe verdict = sys::make_pipe();
    const pid_t child = sys::check(fork(), "start the runner");
    if (child == 0) {
        setsid();
        sys::check(chdir("/"), "leave the caller's folder");
        const sys::Fd null = sys::open(AT_FDCWD, "/dev/null", O_RDWR);
        dup2(null.get(), STDIN_FILENO);
        dup2(null.get(), STDOUT_FILENO);
        dup2(log.get(), STDERR_FILENO);
        forget_environment();
        return run_detached(state_path, state.get(), std::move(verdict.write));
    }
    verdict.write = {};
    if (sys::read_all(verdict.read.get()) == "y") return 0;
    int status = 0;
    waitpid(child, &status, 0);
    lseek(log.get(), log_start, SEEK_SET);
    sys::write_all(STDERR_FILENO, sys::read_all(log.get()));
    return WIFEXITED(status) && WEXITSTATUS(status) != 0 ? WEXITSTATUS(status) : 1;
}

}  // namespace cgjob::daemon
