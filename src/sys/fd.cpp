#include "cgjob/sys/fd.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace cgjob::sys {

SystemFailure::SystemFailure(int number, std::string_view what)
    : Failure({number == ENOSPC || number == EDQUOT ? Errc::disk_full : Errc::failed,
               fmt::format("cannot {}: {}", what, std::generic_category().message(number))}),
      number_(number) {}

Fd::~Fd() {
    if (number_ >= 0) close(number_);
}

Fd Fd::duplicate(int number) {
    return Fd(check(fcntl(number, F_DUPFD_CLOEXEC, 3), "duplicate a file descriptor"));
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    check(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    return {Fd(ends[0]), Fd(ends[1])};
}

Fd try_open(int directory, const std::string& path, int flags) {
    return Fd(openat(directory, path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0600));
}

Fd open(int directory, const std::string& path, int flags) {
    Fd file = try_open(directory, path, flags);
    check(file.get(), "open {}", path);
    return file;
}

Fd memory_file(std::string_view content) {
    Fd file(check(memfd_create("cgjob", MFD_CLOEXEC), "make a memory file"));
    write_all(file.get(), content);
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

std::string read_all(int fd, std::size_t enough) {
    std::string content;
    std::array<char, 65536> block;  // NOLINT(*-member-init): filled by read
    for (;;) {
        const ssize_t size = read(fd, block.data(), block.size());
        if (size == 0) return content;
        if (size < 0 && errno == EAGAIN) {
            pollfd readable{fd, POLLIN, 0};
            poll(&readable, 1, -1);
        } else if (size > 0 || errno != EINTR) {
            content.append(block.data(), check(size, "read"));
        }
        if (content.size() > enough) return content;
    }
}

void write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t size = write(fd, bytes.data(), bytes.size());
        if (size < 0 && errno == EAGAIN) {
            pollfd writable{fd, POLLOUT, 0};
            poll(&writable, 1, -1);
        } else if (size >= 0 || errno != EINTR) {
            bytes.remove_prefix(check(size, "write"));
        }
    }
}

void occupy_standard_fds() {
    for (int number = 0; number <= 2; ++number) {
        if (fcntl(number, F_GETFD) < 0) check(::open("/dev/null", O_RDWR), "open /dev/null");
    }
}

}  // namespace cgjob::sys
