#include "cgjob/sys/cgroup.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "cgjob/sys/files.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::sys {
namespace {

// Bounds the fds that signalling a large tree takes.
constexpr std::size_t pidfds_at_once = 256;
// With the tree frozen, only forks that were already in the kernel can add to it.
constexpr int most_signal_passes = 4;

std::optional<std::uint64_t> leading_number(std::string_view text) {
    std::uint64_t number = 0;
    if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
    return number;
}

void collect_processes(const Cgroup& cgroup, std::vector<pid_t>& pids) {
    const std::string list = cgroup.read("cgroup.procs").value_or("");
    for (std::size_t at = 0; at < list.size(); at = list.find('\n', at) + 1) {
        pids.push_back(static_cast<pid_t>(leading_number(std::string_view(list).substr(at)).value_or(0)));
    }
    for (const auto& name : cgroup.child_names()) {
        if (const auto child = cgroup.child(name)) collect_processes(*child, pids);
    }
}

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

std::optional<Cgroup> Cgroup::open(std::string path) {
    Fd directory = try_open(AT_FDCWD, directory_of(path), O_DIRECTORY);
    if (!directory && errno == ENOENT) return std::nullopt;
    check(directory.get(), "open the cgroup {}", path);
    return Cgroup(std::move(directory), std::move(path));
}

std::optional<Cgroup> Cgroup::child(const std::string& name) const {
    Fd directory = try_open(fd(), name, O_DIRECTORY);
    if (!directory && (errno == ENOENT || errno == ENODEV || errno == EACCES)) return std::nullopt;
    check(directory.get(), "open the cgroup {}/{}", path_, name);
    return Cgroup(std::move(directory), fmt::format("{}/{}", path_ == "/" ? "" : path_, name));
}

std::vector<std::string> Cgroup::child_names() const {
    struct stat status {};
    if (fstat(fd(), &status) < 0 || status.st_nlink <= 2) return {};
    return list_directory(fd(), Entries::directories);
}

Cgroup Cgroup::make_child(const std::string& name) const {
    check(mkdirat(fd(), name.c_str(), 0755), "make the cgroup {}/{}", path_, name);
    return ensure_child(name);
}

Cgroup Cgroup::ensure_child(const std::string& name) const {
    if (auto existing = child(name)) return std::move(*existing);
    if (mkdirat(fd(), name.c_str(), 0755) < 0 && errno != EEXIST)
        check(-1, "make the cgroup {}/{}", path_, name);
    if (auto made = child(name)) return std::move(*made);
    throw SystemFailure(EACCES, fmt::format("open the cgroup {}/{}", path_, name));
}

bool Cgroup::remove_child(const std::string& name) const {
    const auto removed = [&] { return unlinkat(fd(), name.c_str(), AT_REMOVEDIR) == 0 || errno == ENOENT; };
    if (removed()) return true;
    if (const auto doomed = child(name)) {
        for (const auto& below : doomed->child_names()) doomed->remove_child(below);
    }
    return removed();
}

std::optional<std::string> Cgroup::read(const std::string& file) const {
    try {
        return read_file(fd(), file);
    } catch (const SystemFailure& failure) {
        // The cgroup was removed meanwhile, or is a threaded one, which lists no processes.
        if (failure.number() == ENODEV || failure.number() == EOPNOTSUPP) return std::nullopt;
        throw;
    }
}

std::optional<std::uint64_t> Cgroup::read_number(const std::string& file, std::string_view key) const {
    const auto text = read(file);
    if (!text || key.empty()) return leading_number(text.value_or(""));
    const auto line = ("\n" + *text).find(fmt::format("\n{} ", key));
    if (line == std::string::npos) return std::nullopt;
    return leading_number(std::string_view(*text).substr(line + key.size() + 1));
}

bool Cgroup::try_write(const std::string& file, std::string_view text) const {
    const Fd target = try_open(fd(), file, O_WRONLY);
    return target && ::write(target.get(), text.data(), text.size()) >= 0;
}

void Cgroup::write(const std::string& file, std::string_view text) const {
    check(try_write(file, text) ? 0 : -1, "write to {} of the cgroup {}", file, path_);
}

std::vector<pid_t> Cgroup::processes() const {
    std::vector<pid_t> pids;
    collect_processes(*this, pids);
    std::sort(pids.begin(), pids.end());
    pids.erase(std::unique(pids.begin(), pids.end()), pids.end());
    return pids;
}

std::vector<pid_t> Cgroup::signal_all(std::initializer_list<int> signals) const {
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
        thaw_all();
        throw;
    }
    thaw_all();
    return done;
}

void Cgroup::thaw_all() const {
    try_write("cgroup.freeze", "0");
    for (const auto& name : child_names()) {
        if (const auto below = child(name)) below->thaw_all();
    }
}

CgroupEvents::CgroupEvents(const Cgroup& cgroup) : file_(open(cgroup.fd(), "cgroup.events", O_RDONLY)) {}

bool CgroupEvents::populated() const {
    std::array<char, 256> text{};
    const ssize_t size = pread(file_.get(), text.data(), text.size(), 0);
    if (size < 0 && errno == ENODEV) return false;
    return std::string_view(text.data(), check(size, "read cgroup.events")).find("populated 0") ==
           std::string_view::npos;
}

}  // namespace cgjob::sys
