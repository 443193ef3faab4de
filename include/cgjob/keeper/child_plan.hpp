#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <span>

namespace cgjob::keeper {

struct ChildFailure {
    enum class Step { none, set_up, folder, input, program, interpreter };

    Step step = Step::none;
    int error = 0;
};

// Where a job's differ from the keeper's.
struct JobRlimits {
    rlimit files{};
    std::optional<rlimit> processes;
    std::optional<rlimit> locks;
};

// All that a new process does before exec, prepared so that it need not allocate.
struct ChildPlan {
    int cgroup = -1;
    bool joins_cgroup = false;  // it was not cloned into it
    int input = 0;
    int output = -1;
    int error_output = -1;
    const char* folder = nullptr;
    const char* input_path = nullptr;
    mode_t umask = 0;
    rlimit fd_limit{};
    const rlimit* process_limit = nullptr;
    const rlimit* lock_limit = nullptr;
    bool sets_nice = false;
    int nice = 0;
    bool changes_user = false;
    uid_t uid = 0;
    gid_t gid = 0;
    const gid_t* groups = nullptr;
    std::size_t group_count = 0;
    const char* const* programs = nullptr;  // the places to try, ended by null
    const char** argv = nullptr;            // with a spare slot before it, for a script's shell
    const char* const* environment = nullptr;
    ChildFailure* failure = nullptr;
};

// Each returns the child's pid, or the negated errno.

// The child shares this process's memory until its exec, which spares copying the page tables, and runs
// beside it, so that a hung folder stalls only the child. The plan and the stack must last until then.
// ENOTSUP on a processor that this is not written for.
long clone_sharing_memory(const ChildPlan& plan, std::span<std::byte> stack);
// In these two, `plan.failure` must be in a shared mapping.
long clone_copying_memory(const ChildPlan& plan);
long fork_and_join(ChildPlan plan);

}  // namespace cgjob::keeper
