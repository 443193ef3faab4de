#include "cgjob/sys/cgroup.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "cgjob/sys/files.hpp"

namespace cgjob::sys {
namespace {

std::optional<std::uint64_t> leading_number(std::string_view text) {
    std::uint64_t number = 0;
    if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) return std::nullopt;
    return number;
}

void collect_ids(const Cgroup& cgroup, const std::string& file, std::vector<pid_t>& pids) {
    const std::string list = cgroup.read(file).value_or("");
    for (std::size_t at = 0; at < list.size(); at = list.find('\n', at) + 1) {
        pids.push_back(static_cast<pid_t>(leading_number(std::string_view(list).substr(at)).value_or(0)));
    }
    for (const auto& name : cgroup.child_names()) {
        if (const auto child = cgroup.child(name)) collect_ids(*child, file, pids);
    }
}

std::vector<pid_t> ids_in_tree(const Cgroup& cgroup, const std::string& file) {
    std::vector<pid_t> pids;
    collect_ids(cgroup, file, pids);
    std::sort(pids.begin(), pids.end());
    pids.erase(std::unique(pids.begin(), pids.end()), pids.end());
    return pids;
}

bool lists_word(const std::optional<std::string>& line, std::string_view word) {
    if (!line) return false;
    return fmt::format(" {} ", line->substr(0, line->find('\n'))).find(fmt::format(" {} ", word)) !=
           std::string::npos;
}

// The cgroup was removed meanwhile, or the file is of no use in it: a threaded one lists no processes.
bool means_absent(int error) {
    return error == ENOENT || error == ENODEV || error == EOPNOTSUPP;
}

}  // namespace

std::optional<Cgroup> Cgroup::open(std::string path) {
    Fd directory = try_open(AT_FDCWD, directory_of(path), O_DIRECTORY);
    if (!directory && errno == ENOENT) return std::nullopt;
    check(directory.get(), "open the cgroup {}", path);
    return Cgroup(std::move(directory), std::move(path));
}

std::optional<Cgroup> Cgroup::parent() const {
    if (path_ == "/") return std::nullopt;
    Cgroup above(sys::open(fd(), "..", O_DIRECTORY),
                 path_.substr(0, std::max<std::size_t>(path_.rfind('/'), 1)));
    return above.has("cgroup.controllers") ? std::optional(std::move(above)) : std::nullopt;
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

bool Cgroup::has(const std::string& file) const {
    return faccessat(fd(), file.c_str(), F_OK, 0) == 0;
}

std::optional<std::string> Cgroup::read_short(const std::string& file) const {
    const Fd source = try_open(fd(), file, O_RDONLY);
    std::array<char, 4096> text;  // NOLINT(*-member-init): filled by read
    const ssize_t size = source ? ::read(source.get(), text.data(), text.size()) : -1;
    if (size < 0 && means_absent(errno)) return std::nullopt;
    return std::string(text.data(), check(size, "read {} of the cgroup {}", file, path_));
}

std::optional<std::string> Cgroup::read(const std::string& file) const {
    try {
        return read_file(fd(), file);
    } catch (const SystemFailure& failure) {
        if (means_absent(failure.number())) return std::nullopt;
        throw;
    }
}

std::optional<std::uint64_t> Cgroup::read_number(const std::string& file, std::string_view key) const {
    const auto text = read_short(file);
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

bool Cgroup::offers(std::string_view controller) const {
    return lists_word(read_short("cgroup.controllers"), controller);
}

bool Cgroup::passes_on(std::string_view controller) const {
    return lists_word(read_short("cgroup.subtree_control"), controller);
}

// One at a time, as a write is refused whole.
void Cgroup::pass_on_controllers() const {
    const auto offered = read_short("cgroup.controllers");
    for (const std::string_view controller : {"memory", "pids", "cpu", "io"}) {
        if (lists_word(offered, controller))
            try_write("cgroup.subtree_control", fmt::format("+{}", controller));
    }
}

std::vector<pid_t> Cgroup::processes() const {
    return ids_in_tree(*this, "cgroup.procs");
}

std::vector<pid_t> Cgroup::threads() const {
    return ids_in_tree(*this, "cgroup.threads");
}

CgroupEvents::CgroupEvents(const Cgroup& cgroup) : file_(open(cgroup.fd(), "cgroup.events", O_RDONLY)) {}

bool CgroupEvents::says(std::string_view line) const {
    std::array<char, 256> text{};
    const ssize_t size = pread(file_.get(), text.data(), text.size(), 0);
    if (size < 0 && errno == ENODEV) return false;
    return std::string_view(text.data(), check(size, "read cgroup.events")).find(line) !=
           std::string_view::npos;
}

}  // namespace cgjob::sys
