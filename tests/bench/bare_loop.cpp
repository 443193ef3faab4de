// The least that a job in a cgroup of its own can cost: make the cgroup, clone into it, wait, remove it.
//
//   bare-loop CGROUP JOBS SLOTS PROGRAM

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

long checked(long status, const char* what) {
    if (status >= 0) return status;
    std::perror(what);
    std::_Exit(1);
}

pid_t start_in(int parent, const std::string& name, char* program) {
    checked(mkdirat(parent, name.c_str(), 0755), "mkdir");
    const int cgroup = static_cast<int>(checked(openat(parent, name.c_str(), O_PATH | O_CLOEXEC), "open"));
    clone_args arguments{};
    arguments.flags = CLONE_INTO_CGROUP;
    arguments.exit_signal = SIGCHLD;
    arguments.cgroup = cgroup;
    const long pid = checked(syscall(SYS_clone3, &arguments, sizeof arguments), "clone3");
    if (pid == 0) checked(execv(program, std::array<char*, 2>{program, nullptr}.data()), "exec");
    close(cgroup);
    return static_cast<pid_t>(pid);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 5) return 2;
    const int parent = static_cast<int>(checked(open(argv[1], O_PATH | O_CLOEXEC), argv[1]));
    const auto jobs = std::strtoul(argv[2], nullptr, 10);
    const auto slots = std::strtoul(argv[3], nullptr, 10);
    std::map<pid_t, std::string> running;
    for (unsigned long started = 0; started < jobs || !running.empty();) {
        if (started < jobs && running.size() < slots) {
            const std::string name = std::to_string(started++);
            running[start_in(parent, name, argv[4])] = name;
            continue;
        }
        int status = 0;
        const auto ended = running.extract(static_cast<pid_t>(checked(wait(&status), "wait")));
        if (status != 0) return 1;
        checked(unlinkat(parent, ended.mapped().c_str(), AT_REMOVEDIR), "rmdir");
    }
}
