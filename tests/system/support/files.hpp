#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace cgjob::test {

namespace fs = std::filesystem;

// Empty if the file cannot be read.
std::string read_file(const fs::path& path);
// Makes the folders above it too.
void write_file(const fs::path& path, const std::string& content);

std::vector<std::string> lines_of(const std::string& text);
// "1\n2\n...count\n"
std::string numbered_lines(int count);

// The files under `folder` that have these bytes in them.
std::vector<fs::path> files_containing(const fs::path& folder, const std::string& bytes);
std::uintmax_t bytes_under(const fs::path& folder);

// The pid that holds a POSIX lock on the file, or 0.
pid_t lock_holder(const fs::path& path);

// A file system that lasts as long as this handle.
class Mount {
public:
    Mount(const std::string& type, fs::path point, const std::string& options);
    Mount(const Mount&) = delete;
    Mount& operator=(const Mount&) = delete;
    ~Mount();

private:
    fs::path point_;
};

}  // namespace cgjob::test
