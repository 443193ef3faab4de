#include "cgjob/cli/interrupts.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

// One termination often arrives twice: `timeout` signals its child and then its process group.
constexpr Duration echo_time = 500ms;

std::atomic<int> interrupt_count = 0;
std::atomic<MonoTime> echoes_until;
// The signal mask that lets interrupts in, once they are caught.
std::optional<sigset_t> receptive_mask;

void count_interrupt(int number) {
    if (number == SIGALRM || sys::mono_now() < echoes_until.load()) return;
    ++interrupt_count;
    pass_over_echoes();
}

template <class Action>
void while_receptive(Action action) {
    sigset_t guarded;
    if (receptive_mask) sigprocmask(SIG_SETMASK, &*receptive_mask, &guarded);
    action();
    const int number = errno;
    if (receptive_mask) sigprocmask(SIG_SETMASK, &guarded, nullptr);
    errno = number;
}

}  // namespace

void catch_interrupts() {
    sigset_t receptive;
    sigprocmask(SIG_BLOCK, nullptr, &receptive);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGALRM}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler == SIG_IGN && number != SIGALRM) continue;
        sigemptyset(&action.sa_mask);
        sigaddset(&action.sa_mask, number);
        sigprocmask(SIG_BLOCK, &action.sa_mask, nullptr);
        sigdelset(&receptive, number);
        sigfillset(&action.sa_mask);
        action.sa_handler = count_interrupt;
        action.sa_flags = 0;
        sigaction(number, &action, nullptr);
    }
    receptive_mask = receptive;
}

int interrupts_received() {
    while_receptive([] {});
    return interrupt_count;
}

void pass_over_echoes() {
    echoes_until = sys::mono_now() + echo_time;
}

void await_fd(int fd, short events, std::optional<MonoTime> until) {
    pollfd file{fd, events, 0};
    const Duration left = until ? std::max<Duration>(*until - sys::mono_now(), 0s) : 0s;
    const timespec timeout{left / 1s, left % 1s / 1ns};
    ppoll(&file, 1, until ? &timeout : nullptr, receptive_mask ? &*receptive_mask : nullptr);
}

ssize_t write_interruptibly(int fd, std::string_view bytes) {
    ssize_t size = 0;
    while_receptive([&] {
        if (receptive_mask) alarm(1);
        size = write(fd, bytes.data(), bytes.size());
        if (size < 0 && errno == EAGAIN) {
            pollfd writable{fd, POLLOUT, 0};
            size = std::min(poll(&writable, 1, -1), 0);
        }
    });
    return size;
}

}  // namespace cgjob::cli
