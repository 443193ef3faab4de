#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cgjob/core/error.hpp"

namespace cgjob::sys {

// A system call that failed, as "cannot <what>: <reason>".
class SystemFailure : public Failure {
public:
    SystemFailure(int number, std::string_view what);
    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

// For calls that return -1 and set errno.
template <class T, class... Args>
T check(T status, fmt::format_string<Args...> what, Args&&... args) {
    if (status >= 0) return status;
    const int number = errno;
    throw SystemFailure(number, fmt::format(what, std::forward<Args>(args)...));
}

// For libsystemd, which returns the negated errno.
inline int check_sd(int status, std::string_view what) {
    if (status < 0) throw SystemFailure(-status, what);
    return status;
}

class Fd {
public:
    Fd() = default;
    explicit Fd(int number) : number_(number) {}
    Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Fd& operator=(Fd other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Fd();

    static Fd duplicate(int number);

    [[nodiscard]] int get() const { return number_; }
    // For a new owner.
    void release() { number_ = -1; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

struct Pipe {
    Fd read;
    Fd write;
};

Pipe make_pipe();

// Close-on-exec, and private to the user if it is created. The result is empty on failure, with errno set.
Fd try_open(int directory, const std::string& path, int flags);
Fd open(int directory, const std::string& path, int flags);

Fd memory_file(std::string_view content);

// To the end of the file, from where it stands. It stops early once it has more than `enough`.
std::string read_all(int fd, std::size_t enough = SIZE_MAX);
// Goes on after short writes, and waits on a non-blocking file.
void write_all(int fd, std::string_view bytes);

// Lets fds 0 to 2 never be mistaken for a file that the program opens.
void occupy_standard_fds();

}  // namespace cgjob::sys
