#pragma once

#include <memory>
#include <ostream>
#include <string>

#include "system/support/bus.hpp"
#include "system/support/files.hpp"
#include "system/support/process.hpp"

namespace cgjob::test {

// The user instance is alice's. The standalone one is root's, under a cgroup made for it.
enum class Instance { system, user, standalone };

// With lingering, and for the rest of the run.
void start_alice_manager();

std::string name_of(Instance instance);
std::ostream& operator<<(std::ostream& stream, Instance instance);

// One installed instance, as its administrator sees it. It begins stopped and empty, and leaves
// nothing behind. A step that fails throws, which fails the test.
class Runner {
public:
    explicit Runner(Instance instance);
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;
    ~Runner() = default;

    Instance instance() const { return instance_; }
    bool standalone() const { return instance_ == Instance::standalone; }
    std::string user() const { return instance_ == Instance::user ? "alice" : "root"; }

    // The folder that commands and jobs run in.
    static fs::path work_folder();
    fs::path state_folder() const;
    fs::path config_file() const;
    // The cgroup that holds all of the runner's processes and jobs.
    fs::path slice_folder() const;

    // A command as this instance's user would type it.
    Command command(Words argv, std::string input = {}) const;
    Outcome systemctl(const Words& arguments) const;
    Outcome busctl(const Words& arguments) const;
    // Not for the user instance, whose bus does not let root in.
    Bus connect(const std::string& caller = "root") const;

    void configure(int slots, const std::string& more_config = {}) const;
    // Settings for a unit, on top of those installed.
    void drop_in(const std::string& unit, const std::string& text);
    // For tests that crash the daemon more often than its start limit allows.
    void allow_rapid_restarts();

    // Configures, then launches.
    void start(int slots = 4, const std::string& more_config = {});
    // These return once the runner is accepting, closing or stopped.
    void launch();
    void restart();
    void begin_stop();
    void stop();
    void await_accepting() const;
    void await_stopped() const;

    // 0 when there is none.
    pid_t daemon_pid() const;
    pid_t keeper_pid() const;
    pid_t supervisor_pid() const;

    // SIGKILL. These return once the replacement is accepting.
    void crash_daemon();
    void crash_keeper();
    // SIGKILL, and no replacement until bring_daemon_back.
    void take_daemon_away();
    void bring_daemon_back();

    // A string property of the manager, or "" if the daemon does not answer.
    std::string manager_property(const std::string& name) const;
    std::string unit_property(const std::string& name, const std::string& unit = "cgjob.service") const;
    // What was logged since this test began.
    std::string runner_log() const;
    Words journal(const Words& options) const;

    void wipe();

private:
    std::string bus_address() const;
    std::string scope_flag() const;
    fs::path drop_in_folder(const std::string& unit) const;
    void manage(const Words& arguments) const;
    void await_replaced(const char* lock, pid_t old) const;

    Instance instance_;
    std::string began_;
    int drop_ins_ = 0;
    std::unique_ptr<Process> supervisor_;
};

}  // namespace cgjob::test
