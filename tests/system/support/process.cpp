#include "system/support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "system/support/files.hpp"

namespace cgjob::test {
namespace {

struct Account {
    uid_t uid;
    gid_t gid;
    std::string home;
};

Account account_of(const std::string& user) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwnam_r(user.c_str(), &entry, buffer.data(), buffer.size(), &found);
    if (found == nullptr) throw std::runtime_error("no user " + user);
    return {entry.pw_uid, entry.pw_gid, entry.pw_dir};
}

// Unlike a pipe, a file needs no reader and no end, so a daemon that inherits it blocks nobody.
int memory_file(const std::string& content = {}) {
    const int fd = memfd_create("cgjob-test", MFD_CLOEXEC);
    if (fd < 0 || pwrite(fd, content.data(), content.size(), 0) != std::ssize(content) ||
        fcntl(fd, F_SETFL, O_APPEND) < 0) {
        throw std::system_error(errno, std::generic_category(), "memfd");
    }
    return fd;
}

Words environment_of(const Command& command, const Account& account) {
    auto variables = command.env;
    variables.insert({{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"},
                      {"HOME", account.home},
                      {"USER", command.user},
                      {"LANG", "C.UTF-8"}});
    Words environment;
    for (const auto& [name, value] : variables) environment.push_back(fmt::format("{}={}", name, value));
    return environment;
}

std::vector<char*> pointers_to(const Words& words) {
    std::vector<char*> pointers;
    for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// Runs between fork and exec, where another thread may have held any lock: system calls only.
bool enter(const Account& account, const char* cwd, const std::array<int, 3>& fds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    umask(022);
    return setsid() >= 0 && dup2(fds[0], 0) == 0 && dup2(fds[1], 1) == 1 && dup2(fds[2], 2) == 2 &&
           close_range(3, ~0U, 0) == 0 && syscall(SYS_setgroups, 0, nullptr) == 0 &&
           syscall(SYS_setgid, account.gid) == 0 && syscall(SYS_setuid, account.uid) == 0 && chdir(cwd) == 0;
}

}  // namespace

Words operator+(Words left, const Words& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << fmt::format("status {}\nstdout: {}\nstderr: {}", outcome.status,
                                 outcome.out.substr(0, 2000), outcome.err.substr(0, 2000));
}

Process::Process(const Command& command)
    : description_(fmt::format("{}", fmt::join(command.argv, " ")).substr(0, 300)),
      out_(memory_file()),
      err_(memory_file()) {
    const Account account = account_of(command.user);
    const Words environment = environment_of(command, account);
    const auto argv = pointers_to(command.argv);
    const auto envp = pointers_to(environment);
    const int in = memory_file(command.input);

    pid_ = fork();
    if (pid_ == 0) {
        if (enter(account, command.cwd.c_str(), {in, out_, err_})) execvpe(argv[0], argv.data(), envp.data());
        _exit(255);
    }
    close(in);
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    pidfd_ = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0));
}

Process::~Process() {
    if (!status_) {
        kill(pid_, SIGKILL);
        kill(-pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
    for (const int fd : {out_, err_, pidfd_}) close(fd);
}

bool Process::ends_within(Duration limit) const {
    pollfd ended{.fd = pidfd_, .events = POLLIN};
    return poll(&ended, 1, static_cast<int>(limit.count())) == 1;
}

bool Process::running() const {
    return !ends_within(0ms);
}

void Process::signal(int number) const {
    if (!status_) kill(pid_, number);
}

std::string Process::out() const {
    return read_file(fmt::format("/proc/self/fd/{}", out_));
}

std::string Process::err() const {
    return read_file(fmt::format("/proc/self/fd/{}", err_));
}

Outcome Process::wait(Duration limit) {
    if (!status_) {
        if (!ends_within(limit)) {
            throw std::runtime_error(
                fmt::format("still running after {} ms: {}\nstderr: {}", limit.count(), description_, err()));
        }
        int raw = 0;
        waitpid(pid_, &raw, 0);
        status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return {*status_, out(), err()};
}

Outcome run(const Command& command, Duration limit) {
    return Process(command).wait(limit);
}

std::string output_of(const Command& command, Duration limit) {
    Outcome outcome = run(command, limit);
    if (outcome.status != 0) {
        throw std::runtime_error(
            fmt::format("status {} from {}\n{}", outcome.status, fmt::join(command.argv, " "), outcome.err));
    }
    return std::move(outcome.out);
}

uid_t uid_of(const std::string& user) {
    return account_of(user).uid;
}

}  // namespace cgjob::test
