#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {

// A cgroup v2, held by its directory. Paths are as in /proc/PID/cgroup.
class Cgroup {
public:
    // Of this process.
    static std::string own_path();
    // None if it is gone or hidden.
    static std::optional<std::string> path_of_process(pid_t pid);
    // Where the path is in the file system, and back. Both throw if no cgroup v2 tree is mounted.
    static std::string directory_of(std::string_view path);
    static std::optional<std::string> path_of(std::string_view directory);

    // None if it does not exist.
    static std::optional<Cgroup> open(std::string path);
    static std::optional<Cgroup> of_process(pid_t pid);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] int fd() const { return directory_.get(); }

    // None at the top of what is mounted.
    [[nodiscard]] std::optional<Cgroup> parent() const;
    [[nodiscard]] std::optional<Cgroup> child(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> child_names() const;
    // Throws if it exists.
    [[nodiscard]] Cgroup make_child(const std::string& name) const;
    [[nodiscard]] Cgroup ensure_child(const std::string& name) const;
    // With the cgroups below it. False if one of them has a process.
    bool remove_child(const std::string& name) const;  // NOLINT(*-nodiscard): often only an attempt

    [[nodiscard]] bool has(const std::string& file) const;
    // None if the file, or the cgroup, is not there.
    [[nodiscard]] std::optional<std::string> read(const std::string& file) const;
    // With one system call less, for a file of a few lines.
    [[nodiscard]] std::optional<std::string> read_short(const std::string& file) const;
    // Of a file that is one number, or of its line "key number".
    [[nodiscard]] std::optional<std::uint64_t> read_number(const std::string& file,
                                                           std::string_view key = {}) const;
    bool try_write(const std::string& file, std::string_view text) const;  // NOLINT(*-nodiscard)
    void write(const std::string& file, std::string_view text) const;

    // Whether it has the controller, and whether its children have.
    [[nodiscard]] bool offers(std::string_view controller) const;
    [[nodiscard]] bool passes_on(std::string_view controller) const;
    // Gives its children those of cpu, io, memory and pids that it can: none while it has a process itself.
    void pass_on_controllers() const;
    // Puts it before its siblings for the CPU, where that controller is on.
    void favour() const { try_write("cpu.weight", "10000"); }

    // Moves this process here.
    void join() const { write("cgroup.procs", "0"); }

    // Here and below, in order, each once.
    [[nodiscard]] std::vector<pid_t> processes() const;
    [[nodiscard]] std::vector<pid_t> threads() const;
    // Sends the signals to each process here and below, and returns those. A process that is forked
    // meanwhile gets them too, but not one that a handler forks. What was frozen stays so.
    std::vector<pid_t> signal_all(std::initializer_list<int> signals) const;  // NOLINT(*-nodiscard)
    // Here and below.
    void thaw_all() const;

private:
    Cgroup(Fd directory, std::string path) : directory_(std::move(directory)), path_(std::move(path)) {}

    Fd directory_;
    std::string path_;
};

// A cgroup's cgroup.events, kept open.
class CgroupEvents {
public:
    explicit CgroupEvents(const Cgroup& cgroup);

    // A cgroup that is gone is not. Reading also rearms EPOLLPRI on `fd`.
    [[nodiscard]] bool populated() const { return says("populated 1"); }
    [[nodiscard]] bool frozen() const { return says("frozen 1"); }
    [[nodiscard]] int fd() const { return file_.get(); }

private:
    [[nodiscard]] bool says(std::string_view line) const;

    Fd file_;
};

}  // namespace cgjob::sys
