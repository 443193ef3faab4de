#include "cgjob/top/memory_use.hpp"

#include <unistd.h>

#include <sstream>

#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/files.hpp"

namespace cgjob::top {

std::optional<std::uint64_t> memory_use(const std::string& cgroup_path) try {
    const auto cgroup = sys::Cgroup::open(cgroup_path);
    if (!cgroup) return std::nullopt;
    if (const auto counted = cgroup->read_number("memory.current")) return counted;
    std::uint64_t pages = 0;
    for (const pid_t pid : cgroup->processes()) {
        std::uint64_t mapped = 0;
        std::uint64_t resident = 0;
        std::istringstream(sys::read_file(AT_FDCWD, fmt::format("/proc/{}/statm", pid)).value_or("")) >>
            mapped >> resident;
        pages += resident;
    }
    return pages * sysconf(_SC_PAGESIZE);
} catch (const Failure&) {
    return std::nullopt;
}

}  // namespace cgjob::top
