#include "cgjob/shim/descendants.hpp"

#include <unistd.h>

#include <map>
#include <sstream>
#include <vector>

#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::shim {
namespace {

// 0 for a process that is gone.
pid_t parent_of(pid_t pid) try {
    const std::string status = sys::read_file(AT_FDCWD, fmt::format("/proc/{}/stat", pid)).value_or("");
    // The state and the parent follow the name, which may itself hold anything.
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    fields >> state >> parent;
    return parent;
} catch (const sys::SystemFailure&) {
    return 0;
}

std::multimap<pid_t, pid_t> children_by_parent() {
    std::multimap<pid_t, pid_t> children;
    const sys::Fd proc = sys::open(AT_FDCWD, "/proc", O_DIRECTORY);
    for (const auto& name : sys::list_directory(proc.get(), sys::Entries::directories)) {
        if (const auto pid = parse_integer(name, 1, INT32_MAX))
            children.emplace(parent_of(static_cast<pid_t>(*pid)), *pid);
    }
    return children;
}

}  // namespace

std::size_t signal_descendants(std::initializer_list<int> signals) {
    auto children = children_by_parent();
    const pid_t self = getpid();
    std::size_t count = 0;
    for (std::vector<pid_t> parents = {self}; !parents.empty();) {
        const pid_t parent = parents.back();
        parents.pop_back();
        while (const auto child = children.extract(parent)) {
            const pid_t pid = child.mapped();
            parents.push_back(pid);
            // The pid may be a stranger's by now.
            const auto process = sys::Process::open(pid);
            if (const pid_t now = parent_of(pid); !process || (now != parent && now != self)) continue;
            for (const int number : signals) process->signal(number);
            ++count;
        }
    }
    return count;
}

}  // namespace cgjob::shim
