#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {

// None if there is no such file.
std::optional<std::string> read_file(int directory, const std::string& path, std::size_t enough = SIZE_MAX);

// The number at the start of a file of /proc, or after the label. None if either is missing or hidden.
std::optional<std::uint64_t> read_number(const std::string& path, std::string_view label = "");

// Durable, and all or nothing.
void replace_file(int directory, const std::string& name, std::string_view content);

// Makes the folder and its parents, durably, and leaves the folder itself to its owner alone.
Fd open_private_directory(const std::string& path);

enum class Entries { files, directories };
std::vector<std::string> list_directory(int directory, Entries kind, const std::string& below = ".");

struct DiskSpace {
    std::uint64_t size = 0;
    std::uint64_t available = 0;
};

DiskSpace disk_space(int fd);

// The lock lasts while the file stays open, so it is never stale. None if another process has it.
std::optional<Fd> try_lock(int directory, const std::string& name);
std::optional<pid_t> lock_holder(int directory, const std::string& name);

}  // namespace cgjob::sys
