// The least that a job in a cgroup of its own can cost: make the cgroup, clone into it, wait, remove it. Each
// job gets its number as an argument, as under map and xargs.
//
//   bare-loop CGROUP JOBS SLOTS PROGRAM

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <string>

#include "cgjob/keeper/child_plan.hpp"

namespace {

using namespace cgjob::keeper;

int checked(long status, const char* what) {
    if (status >= 0) return static_cast<int>(status);
    std::perror(what);
    std::_Exit(1);
}

class Job {
public:
    Job(int parent, int output, const char* program, unsigned long number)
        : parent_(parent),
          name_(std::to_string(number)),
          argv_{nullptr, program, name_.c_str()},
          programs_{program} {
        checked(mkdirat(parent, name_.c_str(), 0755), "mkdir");
        plan_.cgroup = checked(openat(parent, name_.c_str(), O_PATH | O_CLOEXEC), "open");
        plan_.output = plan_.error_output = output;
        getrlimit(RLIMIT_NOFILE, &plan_.fd_limit);
        pid = checked(clone_sharing_memory(plan_, stack_), "clone3");
        close(plan_.cgroup);
    }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { checked(unlinkat(parent_, name_.c_str(), AT_REMOVEDIR), "rmdir"); }

    pid_t pid = 0;

private:
    int parent_;
    std::string name_;
    std::array<const char*, 4> argv_;
    std::array<const char*, 2> programs_;
    ChildFailure failure_;
    ChildPlan plan_{.folder = ".",
                    .programs = programs_.data(),
                    .argv = &argv_[1],
                    .environment = environ,
                    .failure = &failure_};
    std::array<std::byte, 8192> stack_{};
};

}  // namespace

int main(int argc, char** argv) {
    if (argc != 5) return 2;
    const int parent = checked(open(argv[1], O_PATH | O_CLOEXEC), argv[1]);
    const int output = checked(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
    const auto jobs = std::strtoul(argv[2], nullptr, 10);
    const auto slots = std::strtoul(argv[3], nullptr, 10);
    std::list<Job> running;
    for (unsigned long started = 0; started < jobs || !running.empty();) {
        if (started < jobs && running.size() < slots) {
            running.emplace_back(parent, output, argv[4], ++started);
            continue;
        }
        int status = 0;
        const pid_t ended = checked(wait(&status), "wait");
        if (status != 0) return 1;
        running.remove_if([&](const Job& job) { return job.pid == ended; });
    }
}
