#include "cgjob/sys/process.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <sstream>

#include "cgjob/sys/files.hpp"

namespace cgjob::sys {
namespace {

std::vector<pid_t> ids_in(const std::string& folder) {
    std::vector<pid_t> ids;
    for (const auto& name : list_directory(AT_FDCWD, Entries::directories, folder)) {
        pid_t id = 0;
        if (std::from_chars(name.data(), name.data() + name.size(), id).ec == std::errc()) ids.push_back(id);
    }
    return ids;
}

}  // namespace

std::optional<Process> Process::open(pid_t pid) {
    Fd fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
    // EINVAL: pid 0, which stands for one in another namespace, or a pid that is now a thread's.
    if (!fd && (errno == ESRCH || errno == EINVAL || errno == ENOENT)) return std::nullopt;
    check(fd.get(), "open process {}", pid);
    return Process(std::move(fd));
}

std::optional<Process> Process::holding(int directory, const std::string& lock_name) {
    const auto pid = lock_holder(directory, lock_name);
    auto process = pid ? open(*pid) : std::nullopt;
    if (lock_holder(directory, lock_name) != pid) return std::nullopt;
    return process;
}

void Process::signal(int number) const {
    syscall(SYS_pidfd_send_signal, fd_.get(), number, nullptr, 0);
}

bool Process::wait_for_exit(std::optional<Duration> patience) const {
    pollfd exit{fd_.get(), POLLIN, 0};
    const int timeout = patience ? static_cast<int>(*patience / 1ms) : -1;
    return check(TEMP_FAILURE_RETRY(poll(&exit, 1, timeout)), "wait for a process") > 0;
}

std::vector<pid_t> all_processes() {
    return ids_in("/proc");
}

std::vector<pid_t> threads_of(pid_t pid) try {
    return ids_in(fmt::format("/proc/{}/task", pid));
} catch (const SystemFailure& failure) {
    if (failure.number() != ENOENT && failure.number() != ESRCH) throw;
    return {};
}

// Unlike `stat`, this file does not wait for an exec that is under way.
pid_t parent_of(pid_t pid) {
    return static_cast<pid_t>(read_number(fmt::format("/proc/{}/status", pid), "\nPPid:").value_or(0));
}

bool has_called_exec(pid_t pid) try {
    constexpr unsigned long forked_without_exec = 0x40;  // PF_FORKNOEXEC
    const std::string status = read_file(AT_FDCWD, fmt::format("/proc/{}/stat", pid)).value_or("");
    // The flags are the seventh field after the name, which may itself hold anything.
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    std::string skipped;
    for (int field = 0; field < 6; ++field) fields >> skipped;
    unsigned long flags = 0;
    return fields >> flags && (flags & forked_without_exec) == 0;
} catch (const SystemFailure&) {
    return false;
}

void reset_signals() {
    // glibc's sigaction refuses the two signals that it uses itself, which a parent can have ignored.
    constexpr std::array<unsigned long, 8> default_action{};
    for (int number = 1; number < NSIG; ++number) {
        syscall(SYS_rt_sigaction, number, default_action.data(), nullptr, NSIG / 8);
    }
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

void block_signal(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

rlimit raise_fd_limit() {
    rlimit before{};
    check(getrlimit(RLIMIT_NOFILE, &before), "read the limit on open files");
    const rlimit raised{before.rlim_max, before.rlim_max};
    setrlimit(RLIMIT_NOFILE, &raised);
    return before;
}

}  // namespace cgjob::sys
