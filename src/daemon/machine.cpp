#include "cgjob/daemon/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/files.hpp"

namespace cgjob::daemon {
namespace {

// The file begins "some avg10=1.23 ".
double read_recent_stalls(const char* file) {
    const std::string text = sys::read_all(sys::open(AT_FDCWD, file, O_RDONLY).get());
    const auto start = text.find('=') + 1;
    return parse_decimal(text.substr(start, text.find(' ', start) - start)).value_or(0);
}

}  // namespace

std::uint32_t usable_cpus() {
    cpu_set_t cpus;
    const bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
    return static_cast<std::uint32_t>(known ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN));
}

std::uint64_t usable_memory() {
    std::uint64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    try {
        // The daemon's own cgroup is not one that jobs are in.
        for (std::string path = sys::Cgroup::own_path(); !path.empty();) {
            path.erase(path.rfind('/'));
            const auto cgroup = sys::Cgroup::open(path.empty() ? "/" : path);
            if (cgroup) memory = std::min(memory, cgroup->read_number("memory.max").value_or(memory));
        }
    } catch (const Failure&) {
        // The cgroups further up are not mounted here.
    }
    return memory;
}

Expected<Pressure> read_pressure() {
    try {
        return Pressure{read_recent_stalls("/proc/pressure/cpu"),
                        read_recent_stalls("/proc/pressure/memory")};
    } catch (const sys::SystemFailure& failure) {
        return refusal(Errc::unsupported,
                       "a ceiling on pressure needs a kernel with CONFIG_PSI, booted with psi=1: {}",
                       failure.what());
    }
}

}  // namespace cgjob::daemon
