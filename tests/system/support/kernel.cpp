#include "system/support/kernel.hpp"

#include <fmt/format.h>

#include <csignal>
#include <fstream>

#include "system/support/files.hpp"
#include "system/support/waiting.hpp"

namespace cgjob::test {
namespace {

fs::path proc_folder(pid_t pid) {
    return fmt::format("/proc/{}", pid);
}

std::string rest_of_line(const fs::path& file, const std::string& prefix) {
    for (const auto& line : lines_of(read_file(file))) {
        if (line.starts_with(prefix)) return line.substr(prefix.size());
    }
    return {};
}

}  // namespace

bool process_exists(pid_t pid) {
    return !process_status(pid, "State").empty();
}

bool alive(pid_t pid) {
    const std::string state = process_status(pid, "State");
    return !state.empty() && state[0] != 'Z' && state[0] != 'X';
}

std::string process_status(pid_t pid, const std::string& field) {
    return rest_of_line(proc_folder(pid) / "status", field + ":\t");
}

long peak_memory_kib(pid_t pid) {
    return std::stol(process_status(pid, "VmHWM"));
}

long open_fd_count(pid_t pid) {
    return std::distance(fs::directory_iterator(proc_folder(pid) / "fd"), fs::directory_iterator());
}

std::vector<pid_t> children_of(pid_t pid) {
    std::vector<pid_t> children;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        const std::string name = entry.path().filename();
        if (name.find_first_not_of("0123456789") != std::string::npos) continue;
        const pid_t other = std::stoi(name);
        if (process_status(other, "PPid") == std::to_string(pid)) children.push_back(other);
    }
    return children;
}

void send_signal(pid_t pid, int number) {
    if (pid <= 1 || kill(pid, number) < 0) {
        throw std::runtime_error(fmt::format("no process {} to send signal {} to", pid, number));
    }
}

fs::path cgroup_folder(const std::string& cgroup) {
    return "/sys/fs/cgroup" + cgroup;
}

std::string cgroup_of(pid_t pid) {
    return rest_of_line(proc_folder(pid) / "cgroup", "0::");
}

bool populated(const fs::path& folder) {
    return rest_of_line(folder / "cgroup.events", "populated ") == "1";
}

std::vector<pid_t> processes_in(const fs::path& folder) {
    std::vector<pid_t> pids;
    for (const auto& line : lines_of(read_file(folder / "cgroup.procs"))) pids.push_back(std::stoi(line));
    return pids;
}

void empty_cgroup(const fs::path& folder) {
    await(folder.string() + " to empty", [&] {
        if (!populated(folder)) return true;
        std::ofstream(folder / "cgroup.kill") << 1;
        return false;
    });
}

void remove_cgroup(const fs::path& folder) {
    empty_cgroup(folder);
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        if (entry.is_directory()) remove_cgroup(entry.path());
    }
    fs::remove(folder);
}

}  // namespace cgjob::test
