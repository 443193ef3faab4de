#include "cgjob/daemon/standalone_cgroup.hpp"

#include <glib.h>
#include <unistd.h>

#include "cgjob/sys/instance.hpp"

namespace cgjob::daemon {
namespace {

bool may_manage(const sys::Cgroup& cgroup) {
    return faccessat(cgroup.fd(), ".", W_OK, 0) == 0 && faccessat(cgroup.fd(), "cgroup.procs", W_OK, 0) == 0;
}

sys::Cgroup find_writable_cgroup() {
    if (const char* named = g_getenv("CGJOB_CGROUP"); named != nullptr && *named != '\0') {
        auto cgroup = sys::Cgroup::open(sys::Cgroup::path_of(named).value_or(named));
        if (cgroup && may_manage(*cgroup)) return std::move(*cgroup);
        fail(Errc::unavailable, "CGJOB_CGROUP={} is not a cgroup v2 directory that this user can write",
             named);
    }
    // A runner that a job started would end with that job.
    std::string path = sys::Cgroup::own_path();
    path.erase(std::min(path.find(fmt::format("/{}/", sys::slice_unit)), path.size()));
    for (;; path.erase(path.rfind('/'))) {
        auto cgroup = sys::Cgroup::open(path.empty() || path == "/" ? "/" : path);
        if (cgroup && may_manage(*cgroup)) return std::move(*cgroup);
        if (path.size() <= 1) fail(Errc::unavailable, "this user can write no cgroup above this process");
    }
}

[[noreturn]] void explain_cgroups(const Failure& failure) {
    fail(Errc::unavailable,
         "cgjob needs a cgroup v2 directory that it can write, but {}. In a container, mount /sys/fs/cgroup "
         "read-write in a private cgroup namespace (podman run --systemd=always, docker run --privileged "
         "--cgroupns=private). Elsewhere, have root make a cgroup, chown it to you and move your shell into "
         "it; "
         "CGJOB_CGROUP can name it",
         failure.what());
}

}  // namespace

StandaloneCgroup::StandaloneCgroup(const std::string& state_directory) try
    : origin_(sys::Cgroup::own_path()),
      parent_(find_writable_cgroup()),
      name_(fmt::format("standalone-{:08x}", g_str_hash(state_directory.c_str()))) {
    const sys::Cgroup slice = parent_.ensure_child(sys::slice_unit);
    const sys::Cgroup own = slice.ensure_child(name_);
    const sys::Cgroup runner = own.ensure_child("runner");
    runner.join();
    // Only now may the parent be empty, as it is for a container's first process.
    parent_.pass_on_controllers();
    slice.pass_on_controllers();
    own.pass_on_controllers();
    runner.favour();
} catch (const Failure& failure) {
    explain_cgroups(failure);
}

StandaloneCgroup::~StandaloneCgroup() {
    try {
        const auto origin = sys::Cgroup::open(origin_);
        if (!origin || !origin->try_write("cgroup.procs", "0")) parent_.try_write("cgroup.procs", "0");
        const auto slice = parent_.child(sys::slice_unit);
        const auto own = slice ? slice->child(name_) : std::nullopt;
        // A keeper that lives on needs its empty cgroups.
        if (own && !sys::CgroupEvents(*own).populated()) slice->remove_child(name_);
        unlinkat(parent_.fd(), sys::slice_unit, AT_REMOVEDIR);
    } catch (const Failure&) {
        // The next start uses what is left.
    }
}

}  // namespace cgjob::daemon
