#include "cgjob/keeper/placeholder.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

namespace cgjob::keeper {
namespace {

// In a forked copy of a process with threads, so it makes system calls and nothing else. What comes over the
// line is the path of the scope's cgroup.kill.
[[noreturn]] void hold_place(int line) {
    dup2(line, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    prctl(PR_SET_NAME, "cgjob-scope");
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCONT);
    std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {signalfd(-1, &wanted, 0), POLLIN, 0}}};
    std::array<char, PATH_MAX> kill_file{};
    for (;;) {
        if (poll(sources.data(), sources.size(), -1) < 0) continue;
        if (signalfd_siginfo taken{};
            sources[1].revents != 0 && read(sources[1].fd, &taken, sizeof taken) > 0)
            send(STDIN_FILENO, "c", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sources[0].revents != 0 && read(STDIN_FILENO, kill_file.data(), kill_file.size() - 1) <= 0) break;
    }
    _exit(write(open(kill_file.data(), O_WRONLY), "1", 1) < 0 ? 1 : 0);
}

// With every signal blocked from its first instruction, so that one meant for the job does not end it.
pid_t fork_placeholder(int line) {
    sigset_t all;
    sigfillset(&all);
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0) hold_place(line);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return sys::check(pid, "start a process");
}

}  // namespace

Placeholder::Placeholder(sys::EventLoop& loop, std::function<void()> on_continued,
                         std::function<void()> on_gone) {
    std::array<int, 2> ends{};
    sys::check(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
    line_ = sys::Fd(ends[0]);
    const sys::Fd far_end(ends[1]);
    watch_.emplace(loop, line_.get(), EPOLLIN,
                   [this, continued = std::move(on_continued), gone = std::move(on_gone)] {
                       char byte = 0;
                       const ssize_t size = recv(line_.get(), &byte, 1, MSG_DONTWAIT);
                       if (size > 0) return continued();
                       if (size < 0 && errno == EAGAIN) return;
                       watch_.reset();
                       gone();
                   });
    pid_ = fork_placeholder(far_end.get());
}

void Placeholder::guard(const sys::Cgroup& scope) const {
    const std::string file = sys::Cgroup::directory_of(scope.path()) + "/cgroup.kill";
    sys::check(send(line_.get(), file.c_str(), file.size() + 1, MSG_DONTWAIT | MSG_NOSIGNAL),
               "reach the process that holds the scope");
}

void Placeholder::dismiss() const {
    shutdown(line_.get(), SHUT_WR);
}

}  // namespace cgjob::keeper
