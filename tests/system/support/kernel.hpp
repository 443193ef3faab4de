// What the kernel says of processes and cgroups, to hold the runner's records against.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace cgjob::test {

// A zombie exists but is not alive.
bool process_exists(pid_t pid);
bool alive(pid_t pid);

// A line of /proc/PID/status without its name, or "".
std::string process_status(pid_t pid, const std::string& field);
long peak_memory_kib(pid_t pid);
long open_fd_count(pid_t pid);
std::vector<pid_t> children_of(pid_t pid);

// Throws for a pid that kill(2) would take for a whole group.
void send_signal(pid_t pid, int number);

// The folder of a cgroup that is named as in /proc/PID/cgroup.
std::filesystem::path cgroup_folder(const std::string& cgroup);
std::string cgroup_of(pid_t pid);
bool populated(const std::filesystem::path& folder);
std::vector<pid_t> processes_in(const std::filesystem::path& folder);
// Kills everything in and below the cgroup, if it exists, and waits until it is empty.
void empty_cgroup(const std::filesystem::path& folder);
void remove_cgroup(const std::filesystem::path& folder);

}  // namespace cgjob::test
