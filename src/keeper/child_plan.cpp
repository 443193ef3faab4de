#include "cgjob/keeper/child_plan.hpp"

#include <fcntl.h>
#include <linux/keyctl.h>
#include <linux/sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>

// The child may share the keeper's memory, errno and locks included, so it makes system calls and nothing
// else: no libc, and no code that a sanitizer would add.
#define CHILD_CODE __attribute__((no_sanitize("address", "undefined"), no_stack_protector))

namespace cgjob::keeper {
namespace {

using Step = ChildFailure::Step;

template <class A = long, class B = long, class C = long, class D = long>
CHILD_CODE long raw_call(long number, A first = 0, B second = 0, C third = 0, D fourth = 0) {
#if defined(__x86_64__)
    // NOLINTBEGIN(google-readability-casting): arguments are both pointers and numbers
    register long r10 asm("r10") = (long)fourth;
    asm volatile("syscall"
                 : "+a"(number)
                 : "D"((long)first), "S"((long)second), "d"((long)third), "r"(r10)
                 : "rcx", "r11", "memory");
    // NOLINTEND(google-readability-casting)
    return number;
#else
    const long result = syscall(number, first, second, third, fourth);
    return result < 0 ? -errno : result;
#endif
}

[[noreturn]] CHILD_CODE void give_up(const ChildPlan& plan, Step step, long status) {
    plan.failure->error = static_cast<int>(-status);
    plan.failure->step = step;
    for (;;) raw_call(SYS_exit_group, 127);
}

CHILD_CODE long require(const ChildPlan& plan, Step step, long status) {
    if (status < 0) give_up(plan, step, status);
    return status;
}

CHILD_CODE void set_signal_mask(std::uint64_t mask) {
    raw_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

// Tries each place as execvp does.
[[noreturn]] CHILD_CODE void exec_program(const ChildPlan& plan) {
    Step step = Step::program;
    long status = -ENOENT;
    for (const char* const* program = plan.programs; *program != nullptr; ++program) {
        long failed = raw_call(SYS_execve, *program, plan.argv, plan.environment);
        if (failed == -ENOEXEC) {
            plan.argv[-1] = "/bin/sh";
            plan.argv[0] = *program;
            failed = raw_call(SYS_execve, plan.argv[-1], plan.argv - 1, plan.environment);
        }
        if (failed != -ENOENT && failed != -ENOTDIR && failed != -EACCES)
            give_up(plan, Step::program, failed);
        // A folder of the PATH that cannot be searched does not make the program "not executable".
        if (raw_call(SYS_faccessat, AT_FDCWD, *program, F_OK) == 0) {
            status = failed;
            step = failed == -EACCES ? Step::program : Step::interpreter;
        }
    }
    give_up(plan, step, status);
}

CHILD_CODE void drop_privileges(const ChildPlan& plan) {
    require(plan, Step::set_up, raw_call(SYS_setgroups, plan.group_count, plan.groups));
    require(plan, Step::set_up, raw_call(SYS_setresgid, plan.gid, plan.gid, plan.gid));
    require(plan, Step::set_up, raw_call(SYS_setresuid, plan.uid, plan.uid, plan.uid));
    // Or every user's jobs would share the keeper's keyring.
    raw_call(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);
}

[[noreturn]] CHILD_CODE void become_job(const ChildPlan* planned) {
    const ChildPlan& plan = *planned;
    if (plan.joins_cgroup) {
        const long procs = raw_call(SYS_openat, plan.cgroup, "cgroup.procs", O_WRONLY | O_CLOEXEC);
        require(plan, Step::set_up, raw_call(SYS_write, require(plan, Step::set_up, procs), "0", 1));
    }
    raw_call(SYS_setsid);
    if (plan.input != 0) require(plan, Step::set_up, raw_call(SYS_dup3, plan.input, 0));
    require(plan, Step::set_up, raw_call(SYS_dup3, plan.output, 1));
    require(plan, Step::set_up, raw_call(SYS_dup3, plan.error_output, 2));
    // Exec would close these too, but a hung folder must not keep other jobs' files open.
    raw_call(SYS_close_range, 3, ~0U);
    raw_call(SYS_umask, plan.umask);
    if (plan.sets_nice) require(plan, Step::set_up, raw_call(SYS_setpriority, PRIO_PROCESS, 0, plan.nice));
    if (plan.lock_limit != nullptr) raw_call(SYS_prlimit64, 0, RLIMIT_LOCKS, plan.lock_limit);
    if (plan.changes_user) drop_privileges(plan);

    // From here it may wait, so the stop signal must reach it. A core dump, though, would be the keeper's.
    constexpr std::uint64_t dumps_core = 1U << (SIGQUIT - 1) | 1U << (SIGILL - 1) | 1U << (SIGTRAP - 1) |
                                         1U << (SIGABRT - 1) | 1U << (SIGBUS - 1) | 1U << (SIGFPE - 1) |
                                         1U << (SIGSEGV - 1) | 1U << (SIGXCPU - 1) | 1U << (SIGXFSZ - 1) |
                                         1U << (SIGSYS - 1);
    set_signal_mask(dumps_core);
    require(plan, Step::folder, raw_call(SYS_chdir, plan.folder));
    if (plan.input_path != nullptr) {
        // The file takes the lowest free number.
        raw_call(SYS_close, 0);
        require(plan, Step::input, raw_call(SYS_openat, AT_FDCWD, plan.input_path, O_RDONLY | O_NOCTTY));
    }
    raw_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &plan.fd_limit);
    if (plan.process_limit != nullptr) raw_call(SYS_prlimit64, 0, RLIMIT_NPROC, plan.process_limit);
    set_signal_mask(0);
    exec_program(plan);
}

clone_args into_cgroup(const ChildPlan& plan) {
    clone_args arguments{};
    arguments.exit_signal = SIGCHLD;
    if (plan.cgroup < 0) return arguments;
    arguments.flags = CLONE_INTO_CGROUP;
    arguments.cgroup = plan.cgroup;
    return arguments;
}

}  // namespace

long clone_sharing_memory([[maybe_unused]] const ChildPlan& plan,
                          [[maybe_unused]] std::span<std::byte> stack) {
#if defined(__x86_64__)
    clone_args arguments = into_cgroup(plan);
    arguments.flags |= CLONE_VM;
    arguments.stack = reinterpret_cast<std::uintptr_t>(stack.data());
    arguments.stack_size = stack.size();
    // The child wakes on the new stack, where it cannot return from a function; and glibc has no clone3.
    long result = SYS_clone3;
    asm volatile(
        "syscall\n"
        "test %%rax, %%rax\n"
        "jnz 1f\n"
        "and $-16, %%rsp\n"
        "mov %%rdx, %%rdi\n"
        "call *%%rbx\n"
        "1:"
        : "+a"(result)
        : "D"(&arguments), "S"(sizeof arguments), "d"(&plan), "b"(&become_job)
        : "rcx", "r11", "memory", "cc");
    return result;
#else
    return -ENOTSUP;
#endif
}

long clone_copying_memory(const ChildPlan& plan) {
    clone_args arguments = into_cgroup(plan);
    const long pid = raw_call(SYS_clone3, &arguments, sizeof arguments);
    if (pid == 0) become_job(&plan);
    return pid;
}

long fork_and_join(ChildPlan plan) {
    plan.joins_cgroup = plan.cgroup >= 0;
    const pid_t pid = fork();
    if (pid == 0) become_job(&plan);
    return pid < 0 ? -errno : pid;
}

}  // namespace cgjob::keeper
