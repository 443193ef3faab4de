#include <csignal>

#include "system/support/kernel.hpp"
#include "system/support/runner.hpp"

namespace cgjob::test {

pid_t Runner::daemon_pid() const {
    return lock_holder(state_folder() / "daemon.lock");
}

pid_t Runner::keeper_pid() const {
    return lock_holder(state_folder() / "keeper.lock");
}

pid_t Runner::supervisor_pid() const {
    return lock_holder(state_folder() / "supervisor.lock");
}

void Runner::start(int slots, const std::string& more_config) {
    configure(slots, more_config);
    launch();
}

void Runner::launch() {
    if (!standalone()) {
        manage({"start", "cgjob.service"});
        return;
    }
    supervisor_ = std::make_unique<Process>(command({"cgjobd", "--standalone"}));
    await("the runner to start",
          [&] { return !supervisor_->running() || manager_property("State") == "accepting"; });
    // A client that was waiting may have started a supervisor first.
    if (supervisor_pid() == 0) throw std::runtime_error("cgjobd --standalone ended: " + supervisor_->err());
    await_accepting();
}

void Runner::restart() {
    const pid_t old = daemon_pid();
    if (standalone()) {
        send_signal(supervisor_pid(), SIGUSR2);
    } else {
        manage({"restart", "cgjob.service"});
    }
    await_replaced("daemon.lock", old);
}

void Runner::begin_stop() {
    if (standalone()) {
        send_signal(supervisor_pid(), SIGTERM);
    } else {
        manage({"stop", "--no-block", "cgjob.service"});
    }
    await("admission to close", [&] { return manager_property("State") != "accepting"; });
}

void Runner::stop() {
    begin_stop();
    await_stopped();
}

void Runner::await_accepting() const {
    await("the runner to accept jobs", [&] { return manager_property("State") == "accepting"; });
}

void Runner::await_stopped() const {
    await("no process to be left in the slice", [&] { return !populated(slice_folder()); });
    if (standalone()) {
        await("the supervisor to exit", [&] { return supervisor_pid() == 0; });
        return;
    }
    await("the unit to be down", [&] {
        const std::string state = unit_property("ActiveState");
        return state == "inactive" || state == "failed";
    });
}

void Runner::await_replaced(const char* lock, pid_t old) const {
    await(std::string("a new holder of ") + lock, [&] {
        const pid_t holder = lock_holder(state_folder() / lock);
        return holder != 0 && holder != old;
    });
    await_accepting();
}

void Runner::crash_daemon() {
    const pid_t old = daemon_pid();
    send_signal(old, SIGKILL);
    await_replaced("daemon.lock", old);
}

void Runner::crash_keeper() {
    const pid_t old = keeper_pid();
    send_signal(old, SIGKILL);
    await_replaced("keeper.lock", old);
}

void Runner::take_daemon_away() {
    if (standalone()) {
        send_signal(supervisor_pid(), SIGSTOP);
    } else {
        drop_in("cgjob.service", "[Service]\nRestart=no");
    }
    send_signal(daemon_pid(), SIGKILL);
    await("the daemon to be gone",
          [&] { return standalone() ? daemon_pid() == 0 : unit_property("ActiveState") == "failed"; });
}

void Runner::bring_daemon_back() {
    if (standalone()) {
        send_signal(supervisor_pid(), SIGCONT);
        await_accepting();
    } else {
        launch();
    }
}

}  // namespace cgjob::test
