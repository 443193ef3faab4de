#include <glib.h>

#include <memory>
#include <sstream>

#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/files.hpp"

// Where the cgroup v2 tree is mounted, which is not always /sys/fs/cgroup.
namespace cgjob::sys {
namespace {

struct CgroupMount {
    std::string root;  // the cgroup that the mount shows; "" for "/"
    std::string directory;
};

std::string unescaped(const std::string& field) {
    return std::unique_ptr<char, void (*)(void*)>(g_strcompress(field.c_str()), g_free).get();
}

bool is_within(std::string_view path, std::string_view top) {
    return path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '/');
}

// There may be lines for cgroup v1 too.
std::optional<std::string> unified_path(const std::string& membership) {
    const std::string lines = "\n" + membership;
    const auto start = lines.find("\n0::");
    if (start == std::string::npos) return std::nullopt;
    return lines.substr(start + 4, lines.find('\n', start + 4) - start - 4);
}

std::optional<std::string> read_path_of(pid_t pid) {
    return unified_path(read_file(AT_FDCWD, fmt::format("/proc/{}/cgroup", pid)).value_or(""));
}

CgroupMount find_cgroup_mount() {
    const std::string own = Cgroup::own_path();
    std::istringstream mounts(read_file(AT_FDCWD, "/proc/self/mountinfo").value_or(""));
    std::optional<CgroupMount> found;
    for (std::string line; std::getline(mounts, line);) {
        if (line.find(" - cgroup2 ") == std::string::npos) continue;
        std::string skipped;
        std::string root;
        std::string directory;
        std::istringstream(line) >> skipped >> skipped >> skipped >> root >> directory;
        const CgroupMount mount{root == "/" ? "" : unescaped(root), unescaped(directory)};
        // A later mount may cover an earlier one.
        if (is_within(own, mount.root) && (!found || is_within(found->directory, mount.directory)))
            found = mount;
    }
    if (!found) fail(Errc::unavailable, "no cgroup v2 tree is mounted");
    return *found;
}

const CgroupMount& cgroup_mount() {
    static const CgroupMount mount = find_cgroup_mount();
    return mount;
}

}  // namespace

std::string Cgroup::own_path() {
    const auto path = unified_path(read_file(AT_FDCWD, "/proc/self/cgroup").value_or(""));
    if (!path) fail(Errc::unavailable, "no cgroup v2 tree is mounted");
    return *path;
}

std::optional<std::string> Cgroup::path_of_process(pid_t pid) try {
    return read_path_of(pid);
} catch (const SystemFailure&) {
    return std::nullopt;
}

std::optional<Cgroup> Cgroup::of_process(pid_t pid) {
    const auto path = read_path_of(pid);
    return path ? open(*path) : std::nullopt;
}

std::string Cgroup::directory_of(std::string_view path) {
    const CgroupMount& mount = cgroup_mount();
    if (!is_within(path, mount.root)) fail(Errc::unavailable, "the cgroup {} is not mounted here", path);
    return fmt::format("{}{}", mount.directory, path.substr(mount.root.size()));
}

std::optional<std::string> Cgroup::path_of(std::string_view directory) {
    const CgroupMount& mount = cgroup_mount();
    while (directory.size() > 1 && directory.ends_with('/')) directory.remove_suffix(1);
    if (!is_within(directory, mount.directory)) return std::nullopt;
    const std::string path = fmt::format("{}{}", mount.root, directory.substr(mount.directory.size()));
    return path.empty() ? "/" : path;
}

}  // namespace cgjob::sys
