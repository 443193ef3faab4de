#include <algorithm>
#include <span>

#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/process.hpp"

// The kernel can kill a whole cgroup, but send it no other signal.
namespace cgjob::sys {
namespace {

// Bounds the fds that signalling a large tree takes.
constexpr std::size_t pidfds_at_once = 256;
// With the tree frozen, only forks that were already in the kernel can add to it.
constexpr int most_signal_passes = 4;

// A pid that is still listed after its pidfd was opened cannot be a stranger's.
void signal_members(const Cgroup& cgroup, std::span<const pid_t> pids, std::initializer_list<int> signals) {
    std::vector<std::pair<pid_t, Process>> opened;
    for (const pid_t pid : pids) {
        if (auto process = Process::open(pid)) opened.emplace_back(pid, std::move(*process));
    }
    const auto members = cgroup.processes();
    for (const auto& [pid, process] : opened) {
        if (!std::binary_search(members.begin(), members.end(), pid)) continue;
        for (const int number : signals) process.signal(number);
    }
}

}  // namespace

std::vector<pid_t> Cgroup::signal_all(std::initializer_list<int> signals) const {
    const bool was_frozen = read_number("cgroup.freeze") == 1;
    const auto restore = [&] {
        if (!was_frozen) try_write("cgroup.freeze", "0");
    };
    try_write("cgroup.freeze", "1");
    std::vector<pid_t> done;
    try {
        for (int pass = 0; pass < most_signal_passes; ++pass) {
            auto fresh = processes();
            std::erase_if(fresh,
                          [&](pid_t pid) { return std::binary_search(done.begin(), done.end(), pid); });
            if (fresh.empty()) break;
            for (std::span<const pid_t> rest = fresh; !rest.empty();) {
                const auto some = rest.first(std::min(rest.size(), pidfds_at_once));
                signal_members(*this, some, signals);
                rest = rest.subspan(some.size());
            }
            done.insert(done.end(), fresh.begin(), fresh.end());
            std::sort(done.begin(), done.end());
        }
    } catch (const SystemFailure&) {
        restore();
        throw;
    }
    restore();
    return done;
}

void Cgroup::thaw_all() const {
    try_write("cgroup.freeze", "0");
    for (const auto& name : child_names()) {
        if (const auto below = child(name)) below->thaw_all();
    }
}

}  // namespace cgjob::sys
