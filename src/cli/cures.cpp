#include "cgjob/cli/cures.hpp"

#include <glib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cgjob/cli/wording.hpp"
#include "cgjob/sys/cgroup.hpp"

namespace cgjob::cli::cure {
namespace {

using sys::Instance;

std::string as_administrator(Instance instance, std::string_view command) {
    return instance == Instance::system ? as_root(command) : std::string(command);
}

// After su and under cron, systemd's tools do not find the user's manager by themselves.
std::string with_user_manager(std::string_view command) {
    const std::string folder = sys::user_runtime_directory();
    if (g_strcmp0(g_getenv("XDG_RUNTIME_DIR"), folder.c_str()) == 0) return std::string(command);
    return fmt::format("XDG_RUNTIME_DIR={} {}", quoted_argument(folder), command);
}

// It sorts last, so that it overrules the others.
std::string add_drop_in(std::string_view unit, std::string_view section, std::string_view setting) {
    return fmt::format(
        R"(printf '[{}]\n{}\n' | {} && {})", section, setting,
        as_root(fmt::format("install -Dm644 /dev/stdin /etc/systemd/system/{}.d/zz-cgjob.conf", unit)),
        as_root("systemctl daemon-reload"));
}

}  // namespace

std::string as_root(std::string_view command) {
    return fmt::format("{}{}", geteuid() == 0 ? "" : "sudo ", command);
}

std::string systemctl(Instance instance, std::string_view arguments) {
    return instance == Instance::user ? with_user_manager(fmt::format("systemctl --user {}", arguments))
                                      : as_root(fmt::format("systemctl {}", arguments));
}

std::string cgjob(Instance instance, std::string_view arguments) {
    return as_administrator(instance, fmt::format("cgjob --{} {}", sys::instance_name(instance), arguments));
}

std::string read_log(Instance instance) {
    if (instance == Instance::standalone)
        return "tail " + quoted_argument(sys::state_directory(instance) + '/' + sys::standalone_log_name);
    constexpr std::string_view units = "-n 20 -u cgjob -u cgjob-keeper";
    return instance == Instance::user ? fmt::format("journalctl --user {}", units)
                                      : as_root(fmt::format("journalctl {}", units));
}

std::string start_runner(Instance instance) {
    return instance == Instance::standalone ? "cgjobd --standalone --detach"
                                            : systemctl(instance, "start cgjob");
}

std::string salvage_store(Instance instance) {
    return as_administrator(instance,
                            fmt::format("cgjobd --{} --salvage && ", sys::instance_name(instance))) +
           start_runner(instance);
}

std::string boot_with_cgroup_v2() {
    return fmt::format(
        R"(echo 'GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX systemd.unified_cgroup_hierarchy=1"' | {} && {})",
        as_root("tee /etc/default/grub.d/cgjob.cfg"), as_root("update-grub"));
}

// The shell goes below it, as a process can be moved only by one who may write a cgroup above both places.
std::string provide_cgroup() {
    std::string top = sys::Cgroup::directory_of("/");
    if (top.ends_with('/')) top.pop_back();
    const std::string own = quoted_argument(fmt::format("{}/cgjob-{}", top, geteuid()));
    std::vector<std::string> steps;
    if (struct statvfs mount{}; statvfs(top.c_str(), &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0)
        steps.push_back(as_root("mount -o remount,bind,rw " + quoted_argument(top)));
    steps.push_back(as_root(fmt::format("mkdir -p {}/shell", own)));
    if (geteuid() != 0) steps.push_back(as_root(fmt::format("chown -R {} {}", geteuid(), own)));
    steps.push_back("echo $$ | " + as_root(fmt::format("tee {}/shell/cgroup.procs", own)));
    steps.push_back("export CGJOB_CGROUP=" + own);
    return fmt::format("{}", fmt::join(steps, " && "));
}

// A keeper learns what it can enforce when it starts. A drain ends it without cutting a job short.
std::string delegate(Instance instance, std::span<const std::string> controllers) {
    std::vector<std::string> steps = {cgjob(instance, "shutdown --mode drain")};
    if (instance == Instance::user) {
        steps.push_back(add_drop_in("user@.service", "Service", "Delegate=cpu io memory pids"));
        steps.push_back(systemctl(instance, "daemon-reexec"));
    } else if (instance == Instance::system) {
        steps.push_back(add_drop_in(sys::slice_unit, "Slice", "DisableControllers="));
    } else {
        // The top of a container's tree, unlike a machine's, passes on nothing while it has processes.
        const auto top = sys::Cgroup::open("/");
        const bool must_be_empty = top && top->has("cgroup.type");
        steps.push_back(
            as_root("sh -c ") +
            quoted_argument(fmt::format(
                "cd {} && {}echo +{} >cgroup.subtree_control",
                quoted_argument(sys::Cgroup::directory_of("/")),
                must_be_empty ? "mkdir -p init && xargs -rn1 <cgroup.procs >init/cgroup.procs; " : "",
                fmt::join(controllers, " +"))));
        steps.push_back(provide_cgroup());
    }
    steps.push_back(start_runner(instance));
    return fmt::format("{}", fmt::join(steps, " && "));
}

}  // namespace cgjob::cli::cure
