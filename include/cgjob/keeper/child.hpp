#pragma once

#include <array>
#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/ending.hpp"
#include "cgjob/core/launch.hpp"
#include "cgjob/keeper/child_plan.hpp"

namespace cgjob::keeper {

struct SpawnFailure {
    std::string detail;
    int exit_code;
};

// A job's main process, and the memory that it runs on before its exec. Must last until it is reaped.
class Child {
public:
    struct Files {
        int cgroup;  // -1 to stay in this process's
        int input;
        int output;
        int error_output;
    };

    // Returns as soon as the process exists; throws SystemFailure if it cannot. The launch must outlive this.
    Child(const Launch& launch, Files files, const JobRlimits& rlimits);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    [[nodiscard]] pid_t pid() const { return pid_; }
    // Whether it may still be running on the keeper's memory.
    [[nodiscard]] bool shares_memory() const;
    // Once it is reaped: why it never became the program, if it did not.
    [[nodiscard]] std::optional<SpawnFailure> failure() const;
    // Once it is reaped: writes down when and how it ended.
    void record_exit(const siginfo_t& status, WallTime at, Ending& ending) const;

private:
    long spawn();

    const Launch& launch_;
    JobRlimits rlimits_;
    std::string programs_;
    std::vector<const char*> program_list_;
    std::vector<const char*> argv_;
    std::vector<const char*> environment_;
    ChildFailure own_failure_;
    std::shared_ptr<ChildFailure> shared_failure_;
    ChildPlan plan_;
    pid_t pid_ = 0;
    std::array<std::byte, 8192> stack_;
};

}  // namespace cgjob::keeper
