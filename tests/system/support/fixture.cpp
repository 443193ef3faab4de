#include "system/support/fixture.hpp"

#include <algorithm>

namespace cgjob::test {

std::string str(Id id) {
    return std::to_string(id);
}

::testing::AssertionResult exited(const Outcome& outcome, int status) {
    if (outcome.status == status) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "expected status " << status << ", got " << outcome;
}

::testing::AssertionResult refused(const Outcome& outcome, const std::string& cause) {
    if (outcome.status == 125 && !outcome.err.empty() && outcome.err.find(cause) != std::string::npos) {
        return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "expected status 125 and \"" << cause << "\", got " << outcome;
}

void RunnerTest::TearDown() {
    print_log_if_failed();
    wipe();
}

void RunnerTest::print_log_if_failed() const {
    if (!HasFailure()) return;
    const Words lines = lines_of(runner_log());
    const auto shown = std::min<std::ptrdiff_t>(std::ssize(lines), 60);
    fmt::print("--- the end of the runner's log\n{}\n---\n",
               fmt::join(lines.end() - shown, lines.end(), "\n"));
}

Outcome RunnerTest::cgjob(const Words& arguments, const std::string& input) const {
    return cgjob_in_background(arguments, input).wait();
}

Process RunnerTest::cgjob_in_background(const Words& arguments, const std::string& input) const {
    return Process(command(Words{"cgjob"} + arguments, input));
}

std::string RunnerTest::must(const Words& arguments, const std::string& input) const {
    return output_of(command(Words{"cgjob"} + arguments, input));
}

Outcome RunnerTest::shell(const std::string& script, Duration limit) const {
    return run(command({"bash", "-o", "pipefail", "-c", script}), limit);
}

Id RunnerTest::submit(const std::string& script, const Words& options) const {
    return std::stoull(must(Words{"submit"} + options + Words{"--", "sh", "-c", script}));
}

Id RunnerTest::submit_running(const std::string& script, const Words& options) const {
    const Id id = submit(script, options);
    in_state(id, "running");
    return id;
}

Outcome RunnerTest::run_job(const std::string& script, const Words& options) const {
    return cgjob(Words{"run"} + options + Words{"--", "sh", "-c", script});
}

Json RunnerTest::show(Id id) const {
    return Json::parse(must({"show", "--json", str(id)}));
}

Json RunnerTest::all_jobs(const Words& selectors) const {
    return Json::parse(must(Words{"list", "--all", "--json"} + selectors));
}

Json RunnerTest::in_state(Id id, const std::string& state) const {
    Json job;
    const bool settled = eventually([&] {
        job = show(id);
        return job.at("state") == state || job.at("state") == "finished";
    });
    if (!settled || job.at("state") != state) {
        throw std::runtime_error(fmt::format("job {} did not become {}: {}", id, state, job.dump()));
    }
    return job;
}

void RunnerTest::await_all_finished(Duration limit) const {
    const Outcome outcome = cgjob_in_background({"wait", "--all"}).wait(limit);
    if (outcome.status > 1) throw std::runtime_error("cgjob wait --all: " + outcome.err);
}

std::unique_ptr<Process> RunnerTest::monitor_calls(const std::string& method) const {
    auto monitor = std::make_unique<Process>(
        command({"busctl", "monitor", "--json=short", "--match", fmt::format("member='{}'", method)}));
    await("the monitor", [&] { return !monitor->err().empty(); });
    return monitor;
}

std::unique_ptr<Process> RunnerTest::use_up_keepers_fds() const {
    const pid_t keeper = keeper_pid();
    const std::string script =
        "import os, signal, socket, sys\n"
        "folder = os.environ['XDG_RUNTIME_DIR'] if os.geteuid() else '/run'\n"
        "held = [socket.socket(socket.AF_UNIX) for _ in range(int(sys.argv[1]))]\n"
        "for one in held: one.connect(folder + '/cgjob-keeper/keeper.socket')\n"
        "signal.pause()\n";
    output_of(command({"prlimit", "--pid", std::to_string(keeper), "--nofile=64:"}));
    auto hog = std::make_unique<Process>(
        command({"python3", "-c", script, std::to_string(64 - open_fd_count(keeper))}));
    await("the keeper's fds to run out", [&] { return open_fd_count(keeper) == 64; });
    return hog;
}

void RunnerTest::await_marker(const std::string& name) {
    await("the marker " + name, [&] { return marked(name); });
}

pid_t RunnerTest::await_pid(const std::string& name) {
    await("a pid in " + name, [&] { return read_marker(name).ends_with('\n'); });
    return std::stoi(read_marker(name));
}

}  // namespace cgjob::test
