#include "cgjob/shim/descendants.hpp"

#include <unistd.h>

#include <map>
#include <vector>

#include "cgjob/sys/process.hpp"

namespace cgjob::shim {
namespace {

std::multimap<pid_t, pid_t> children_by_parent() {
    std::multimap<pid_t, pid_t> children;
    for (const pid_t pid : sys::all_processes()) children.emplace(sys::parent_of(pid), pid);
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
            if (const pid_t now = sys::parent_of(pid); !process || (now != parent && now != self)) continue;
            for (const int number : signals) process->signal(number);
            ++count;
        }
    }
    return count;
}

}  // namespace cgjob::shim
