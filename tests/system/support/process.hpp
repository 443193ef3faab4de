#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "system/support/waiting.hpp"

namespace cgjob::test {

using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);

struct Command {
    Words argv;
    // Added to a login's PATH, HOME, USER and LANG. Nothing is inherited.
    std::map<std::string, std::string> env;
    std::filesystem::path cwd = "/";
    std::string input;
    std::string user = "root";
};

struct Outcome {
    // As a shell reports it: 128+N for a signal.
    int status = 0;
    std::string out;
    std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// A child in a session of its own, which is killed if the child outlives this handle.
class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t pid() const { return pid_; }
    bool running() const;
    void signal(int number) const;
    std::string out() const;
    std::string err() const;

    // Throws if the child is still running after `limit`.
    Outcome wait(Duration limit = patience());

private:
    bool ends_within(Duration limit) const;

    std::string description_;
    int out_;
    int err_;
    pid_t pid_ = 0;
    int pidfd_ = -1;
    std::optional<int> status_;
};

Outcome run(const Command& command, Duration limit = patience());

// The stdout of a command that is a step of a test and not its subject. Throws if it fails.
std::string output_of(const Command& command, Duration limit = patience());

uid_t uid_of(const std::string& user);

}  // namespace cgjob::test
