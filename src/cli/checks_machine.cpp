#include <glib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cgjob/cli/checks.hpp"
#include "cgjob/cli/cures.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/config/config.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/socket.hpp"

namespace cgjob::cli {
namespace {

// The first with cgroup.kill.
constexpr const char* oldest_kernel = "5.14";
// In which a runner could not even make its store.
constexpr std::uint64_t least_free_bytes = 1 << 20;

bool path_exists(const std::string& path) {
    return access(path.c_str(), F_OK) == 0;
}

// Each is given arguments that a kernel which has the call rejects as invalid.
std::optional<std::string> refused_system_call() {
    if (syscall(SYS_pidfd_open, -1, 0) < 0 && errno != EINVAL) return "pidfd_open";
    if (syscall(SYS_close_range, 1, 0, 0) < 0 && errno != EINVAL) return "close_range";
    return std::nullopt;
}

// One that has stopped leaves its socket behind.
bool user_manager_listens() try {
    return static_cast<bool>(sys::connect_socket(sys::user_runtime_directory() + "/systemd", "private"));
} catch (const sys::SystemFailure&) {
    return false;
}

std::string user_bus_cure() {
    const bool installed = path_exists("/usr/lib/systemd/user/dbus.socket");
    std::string steps = installed ? "" : cure::as_root("apt-get install dbus-user-session && ");
    if (!user_manager_listens()) {
        return steps +
               cure::as_root(
                   fmt::format("loginctl enable-linger {} && ", quoted_argument(g_get_user_name()))) +
               cure::as_root(fmt::format("systemctl start user@{}.service", geteuid()));
    }
    if (!installed) steps += cure::systemctl(sys::Instance::user, "daemon-reload && ");
    return steps + cure::systemctl(sys::Instance::user, "restart dbus.socket");
}

// An error in a config begins with "file:line: ".
std::string editor_at(const std::string& file, const std::string& error) {
    const auto line = error.starts_with(file + ':') ? std::strtoul(&error[file.size() + 1], nullptr, 10) : 0;
    return fmt::format("${{EDITOR:-vi}} +{} {}", std::max(line, 1UL), quoted_argument(file));
}

}  // namespace

Finding check_kernel() {
    utsname system{};
    uname(&system);
    if (strverscmp(system.release, oldest_kernel) < 0) {
        return {Verdict::fault,
                fmt::format(
                    "Linux {} is older than {}, and cannot kill a cgroup; install a newer one, and boot it",
                    system.release, oldest_kernel),
                cure::as_root("apt-get install linux-image-$(dpkg --print-architecture)")};
    }
    if (const auto call = refused_system_call()) {
        return {Verdict::fault, fmt::format("a seccomp filter refuses {}; allow that call, or for a "
                                            "container use --security-opt seccomp=unconfined",
                                            *call)};
    }
    if (!path_exists("/proc/pressure/cpu"))
        return {Verdict::ok, fmt::format("Linux {}; queues can heed pressure only if it is booted with psi=1",
                                         system.release)};
    return {Verdict::ok, fmt::format("Linux {}", system.release)};
}

Finding check_cgroup(sys::Instance instance) {
    try {
        const std::string own = sys::Cgroup::own_path();
        return {Verdict::ok, "this process is in " + sys::Cgroup::directory_of(own)};
    } catch (const Failure& failure) {
        if (instance != sys::Instance::standalone)
            return {Verdict::fault, fmt::format("{}; run this, then reboot", failure.what()),
                    cure::boot_with_cgroup_v2()};
        // The usual place may have the trees of cgroup v1.
        std::error_code unreadable;
        const char* place =
            std::filesystem::is_empty("/sys/fs/cgroup", unreadable) ? "/sys/fs/cgroup" : "/run/cgroup2";
        return {Verdict::fault, failure.what(),
                cure::as_root(fmt::format("mount -t cgroup2 -o X-mount.mkdir cgroup2 {}", place))};
    }
}

Finding check_bus(sys::Instance instance) {
    if (instance == sys::Instance::standalone) {
        g_autofree char* program = g_find_program_in_path("dbus-daemon");
        if (program != nullptr) return {Verdict::ok, fmt::format("the runner has its own, from {}", program)};
        if (path_exists("/usr/bin/dbus-daemon"))
            return {Verdict::fault, "dbus-daemon is not in PATH", "export PATH=$PATH:/usr/bin"};
        return {Verdict::fault, "dbus-daemon is not installed", cure::as_root("apt-get install dbus")};
    }
    if (sd_booted() <= 0)
        return {Verdict::fault, "systemd is not the init here, so only a standalone runner can work",
                "export CGJOB_INSTANCE=standalone"};
    try {
        sys::Bus bus(instance);
        bus.call(bus.new_call(sys::bus_driver, "GetId"));
        return {Verdict::ok, fmt::format("the {} bus answers", sys::instance_name(instance))};
    } catch (const Failure& failure) {
        return {Verdict::fault, failure.what(),
                instance == sys::Instance::user
                    ? user_bus_cure()
                    : cure::systemctl(instance, "start dbus.socket dbus.service")};
    }
}

Finding check_lingering(sys::Instance instance) {
    if (instance != sys::Instance::user) return {Verdict::ok, "only a user's runner needs it"};
    if (user_lingers()) return {Verdict::ok, "jobs go on after you log out"};
    return {Verdict::warning, "it is off, so logging out will stop your jobs",
            cure::as_root("loginctl enable-linger " + quoted_argument(g_get_user_name()))};
}

Finding check_state_folder(sys::Instance instance) {
    const std::string state = sys::state_directory(instance);
    std::filesystem::path folder = state;
    while (!path_exists(folder) && folder.has_relative_path()) folder = folder.parent_path();
    if (instance != sys::Instance::system && access(folder.c_str(), R_OK | W_OK | X_OK) != 0) {
        const std::string reason = sys::SystemFailure(errno, "write " + folder.string()).what();
        // Outside the user's home, nothing above the runner's own folder changes hands.
        const bool at_home = folder.string().starts_with(fmt::format("{}/", g_get_home_dir()));
        const std::string own = quoted_argument(at_home ? folder.string() : state);
        return {Verdict::fault, reason,
                (at_home ? "" : cure::as_root(fmt::format("mkdir -p {} && ", own))) +
                    cure::as_root(fmt::format("chown -R {}: {}", quoted_argument(g_get_user_name()), own))};
    }
    const std::uint64_t free = sys::disk_space(sys::open(AT_FDCWD, folder, O_PATH).get()).available;
    const std::string text = fmt::format("{} free for {}", human_size(free), state);
    if (free >= least_free_bytes) return {Verdict::ok, text};
    return {Verdict::fault, text + "; delete what you can spare of the largest files",
            fmt::format("du -xah \"$(stat -c %m {})\" | sort -h | tail", quoted_argument(folder))};
}

Finding check_config(sys::Instance instance, const std::optional<std::string>& status) {
    const std::string file = sys::config_file(instance);
    const std::string reload = cure::cgjob(instance, "reload");
    const std::string then_reload = status ? " && " + reload : "";
    std::optional<std::string> text;
    try {
        text = sys::read_file(AT_FDCWD, file, capacity::file_bytes);
    } catch (const sys::SystemFailure& failure) {
        if (failure.number() != EACCES)
            return {Verdict::fault, failure.what(), "ls -ld " + quoted_argument(file)};
        if (instance == sys::Instance::system) return {Verdict::skipped, "only root can read " + file};
        return {Verdict::fault, failure.what(),
                cure::as_root(
                    fmt::format("chown {}: {}", quoted_argument(g_get_user_name()), quoted_argument(file))) +
                    then_reload};
    }
    if (const auto parsed = config::parse_config(text.value_or(""), file); !parsed) {
        const std::string edit = editor_at(file, parsed.error().message);
        return {Verdict::fault, parsed.error().message,
                (instance == sys::Instance::system ? cure::as_root(edit) : edit) + then_reload};
    }
    if (status && status->find("on the last good config") != std::string::npos)
        return {Verdict::warning, file + " is valid now, but the runner still has an older one", reload};
    return {Verdict::ok,
            text ? file + " is valid" : fmt::format("there is no {}, so the defaults apply", file)};
}

}  // namespace cgjob::cli
