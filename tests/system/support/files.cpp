#include "system/support/files.hpp"

#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace cgjob::test {
namespace {

std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
}

}  // namespace

std::string read_file(const fs::path& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

void write_file(const fs::path& path, const std::string& content) {
    fs::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    if (!(file << content << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

std::string numbered_lines(int count) {
    std::string text;
    for (int number = 1; number <= count; ++number) text += std::to_string(number) + '\n';
    return text;
}

std::vector<fs::path> files_containing(const fs::path& folder, const std::string& bytes) {
    auto files = files_under(folder);
    std::erase_if(files, [&](const auto& file) { return read_file(file).find(bytes) == std::string::npos; });
    return files;
}

std::uintmax_t bytes_under(const fs::path& folder) {
    std::uintmax_t total = 0;
    for (const auto& file : files_under(folder)) {
        std::error_code vanished;
        const auto size = fs::file_size(file, vanished);
        if (!vanished) total += size;
    }
    return total;
}

pid_t lock_holder(const fs::path& path) {
    const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const bool held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return held && lock.l_pid > 0 ? lock.l_pid : 0;
}

Mount::Mount(const std::string& type, fs::path point, const std::string& options) : point_(std::move(point)) {
    fs::create_directories(point_);
    if (mount(type.c_str(), point_.c_str(), type.c_str(), 0, options.c_str()) < 0) {
        throw std::system_error(errno, std::generic_category(), "mount " + type);
    }
}

Mount::~Mount() {
    umount2(point_.c_str(), MNT_DETACH);
}

}  // namespace cgjob::test
