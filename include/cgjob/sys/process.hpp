#pragma once

#include <sys/resource.h>

#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/time.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {

// A pidfd: it never comes to mean another process, as a pid can.
class Process {
public:
    // None if there is no such process.
    static std::optional<Process> open(pid_t pid);
    // The process that holds a lock of `try_lock`.
    static std::optional<Process> holding(int directory, const std::string& lock_name);

    void signal(int number) const;
    // Whether it has exited, waiting at most this long, or for ever.
    [[nodiscard]] bool wait_for_exit(std::optional<Duration> patience) const;
    // Readable once it has exited.
    [[nodiscard]] int fd() const { return fd_.get(); }

private:
    explicit Process(Fd fd) : fd_(std::move(fd)) {}

    Fd fd_;
};

std::vector<pid_t> all_processes();
// Oldest first; none for a process that is gone.
std::vector<pid_t> threads_of(pid_t pid);
// 0 for a process that is gone, or has no parent here.
pid_t parent_of(pid_t pid);

// Since it was forked. False if that cannot be told.
bool has_called_exec(pid_t pid);

// Undoes what a parent left ignored or blocked, since both survive exec.
void reset_signals();
void block_signal(int number);

// Raises the soft limit on open files to the hard one, and returns the limit as it was.
rlimit raise_fd_limit();

}  // namespace cgjob::sys
