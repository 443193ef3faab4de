#include "cgjob/agent/client.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "cgjob/sys/process.hpp"

namespace cgjob::agent {
namespace {

using Outcome = slurm::Answer::Outcome;

// Above the two minutes for which sbatch itself waits out a full controller.
constexpr Duration client_patience = 150s;
constexpr std::size_t longest_client_output = slurm::largest_answer / 2;
constexpr std::size_t longest_client_error = 4096;

// Returns an errno.
int spawn_client(const std::vector<std::string>& words, const std::array<sys::Fd, 3>& files, pid_t& pid) {
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (const auto& word : words) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; const sys::Fd& file : files)
        posix_spawn_file_actions_adddup2(&actions, file.get(), number++);
    const int error = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

std::string content_of(const sys::Fd& file, std::size_t enough) {
    lseek(file.get(), 0, SEEK_SET);
    return sys::read_all(file.get(), enough);
}

}  // namespace

slurm::Answer run_client(const slurm::request::Run& run, int daemon) {
    const std::string& program = run.argv.at(0);
    const std::array files = {sys::memory_file(run.input), sys::memory_file(""), sys::memory_file("")};
    pid_t pid = 0;
    if (const int error = spawn_client(run.argv, files, pid); error == ENOENT) {
        return {Outcome::failed,
                fmt::format("there is no {} in the runner's PATH; install Slurm's clients (slurm-client)",
                            program)};
    } else if (error != 0) {
        throw sys::SystemFailure(error, "run " + program);
    }
    const sys::Process client = sys::Process::open(pid).value();
    std::array<pollfd, 2> watched{{{client.fd(), POLLIN, 0}, {daemon, POLLRDHUP, 0}}};
    TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), client_patience / 1ms));
    client.signal(SIGKILL);
    int status = 0;
    sys::check(waitpid(pid, &status, 0), "wait for {}", program);

    if (!WIFEXITED(status)) return {Outcome::failed_for_now, program + " took too long, or was killed"};
    if (WEXITSTATUS(status) != 0) {
        std::string error = content_of(files[2], longest_client_error).substr(0, longest_client_error);
        if (error.empty()) error = fmt::format("{} exited with {}", program, WEXITSTATUS(status));
        return {Outcome::failed, std::move(error)};
    }
    std::string output = content_of(files[1], longest_client_output);
    if (output.size() > longest_client_output)
        return {Outcome::failed_for_now, program + " printed too much"};
    return {Outcome::done, std::move(output)};
}

}  // namespace cgjob::agent
