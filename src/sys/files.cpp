#include "cgjob/sys/files.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <memory>

namespace cgjob::sys {
namespace {

flock whole_file_lock() {
    flock lock{};
    lock.l_type = F_WRLCK;
    return lock;
}

void make_directories(const std::string& path) {
    if (access(path.c_str(), F_OK) == 0) return;
    const auto slash = path.rfind('/');
    const std::string parent =
        slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
    if (parent != path) make_directories(parent);
    if (mkdir(path.c_str(), 0700) < 0 && errno != EEXIST) check(-1, "make the folder {}", path);
    if (const Fd above = try_open(AT_FDCWD, parent, O_DIRECTORY)) fsync(above.get());
}

}  // namespace

std::optional<std::string> read_file(int directory, const std::string& path, std::size_t enough) {
    const Fd file = try_open(directory, path, O_RDONLY);
    if (!file && errno == ENOENT) return std::nullopt;
    return read_all(check(file.get(), "open {}", path), enough);
}

std::optional<std::uint64_t> read_number(const std::string& path, std::string_view label) {
    std::string text;
    try {
        text = read_file(AT_FDCWD, path).value_or("");
    } catch (const SystemFailure& failure) {
        if (failure.number() != ESRCH && failure.number() != EACCES && failure.number() != EPERM) throw;
    }
    const auto at = text.find(label);
    if (at == std::string::npos) return std::nullopt;
    const auto start = std::min(text.find_first_not_of(" \t", at + label.size()), text.size());
    std::uint64_t number = 0;
    if (std::from_chars(text.data() + start, text.data() + text.size(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

void replace_file(int directory, const std::string& name, std::string_view content) {
    const std::string draft = name + ".new";
    const Fd file = open(directory, draft, O_WRONLY | O_CREAT | O_TRUNC);
    write_all(file.get(), content);
    check(fdatasync(file.get()), "sync {}", draft);
    check(renameat(directory, draft.c_str(), directory, name.c_str()), "replace {}", name);
    check(fsync(directory), "sync the folder of {}", name);
}

Fd open_private_directory(const std::string& path) {
    make_directories(path);
    Fd directory = open(AT_FDCWD, path, O_DIRECTORY);
    struct stat status {};
    check(fstat(directory.get(), &status), "examine {}", path);
    if ((status.st_mode & 0777) != 0700) check(fchmod(directory.get(), 0700), "make {} private", path);
    return directory;
}

std::vector<std::string> list_directory(int directory, Entries kind, const std::string& below) {
    const int own = check(openat(directory, below.c_str(), O_DIRECTORY | O_CLOEXEC), "list a folder");
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(own), closedir);
    check(stream ? 0 : -1, "list a folder");
    std::vector<std::string> names;
    while (const dirent* entry = readdir(stream.get())) {
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..") continue;
        if ((entry->d_type == DT_DIR) == (kind == Entries::directories)) names.emplace_back(name);
    }
    return names;
}

DiskSpace disk_space(int fd) {
    struct statvfs status {};
    check(fstatvfs(fd, &status), "measure the free disk space");
    return {status.f_blocks * status.f_frsize, status.f_bavail * status.f_frsize};
}

std::optional<Fd> try_lock(int directory, const std::string& name) {
    Fd file = open(directory, name, O_RDWR | O_CREAT);
    flock lock = whole_file_lock();
    const int status = fcntl(file.get(), F_SETLK, &lock);
    if (status < 0 && (errno == EAGAIN || errno == EACCES)) return std::nullopt;
    check(status, "lock {}", name);
    return file;
}

std::optional<pid_t> lock_holder(int directory, const std::string& name) {
    const Fd file = try_open(directory, name, O_RDONLY);
    flock lock = whole_file_lock();
    if (!file || fcntl(file.get(), F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK) return std::nullopt;
    return lock.l_pid;
}

}  // namespace cgjob::sys
