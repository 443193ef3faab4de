#include "cgjob/keeper/child.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "cgjob/core/packed.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::keeper {
namespace {

std::vector<const char*> pointers_into(std::string_view packed, std::size_t spare_slots = 0) {
    std::vector<const char*> pointers(spare_slots);
    for_each_packed(packed, [&](std::string_view word) { pointers.push_back(word.data()); });
    pointers.push_back(nullptr);
    return pointers;
}

std::string_view program_of(const Launch& launch) {
    return launch.argv.c_str();
}

bool is_searched_for(std::string_view program) {
    return program.find('/') == std::string_view::npos;
}

// Packed. The search is through the job's PATH, not the keeper's.
std::string places_of_program(const Launch& launch) {
    const std::string_view program = program_of(launch);
    if (!is_searched_for(program)) return std::string(program) + '\0';
    std::optional<std::string_view> own_path;
    for_each_packed(launch.environment, [&](std::string_view variable) {
        if (!own_path && variable.starts_with("PATH=")) own_path = variable.substr(5);
    });
    const std::string_view path = own_path.value_or(basic_path);
    std::string places;
    for (std::size_t start = 0; start <= path.size();) {
        const std::string_view folder = path.substr(start, path.find(':', start) - start);
        places.append(folder.empty() ? "." : folder).append("/").append(program).push_back('\0');
        start += folder.size() + 1;
    }
    return places;
}

std::shared_ptr<ChildFailure> map_shared_failure() {
    void* page =
        mmap(nullptr, sizeof(ChildFailure), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sys::check(page == MAP_FAILED ? -1 : 0, "map a page");
    return {new (page) ChildFailure, [](ChildFailure* mapped) { munmap(mapped, sizeof(ChildFailure)); }};
}

}  // namespace

// NOLINTNEXTLINE(*-member-init): the stack is the child's to fill
Child::Child(const Launch& launch, Files files, const JobRlimits& rlimits)
    : launch_(launch),
      rlimits_(rlimits),
      programs_(places_of_program(launch)),
      program_list_(pointers_into(programs_)),
      argv_(pointers_into(launch.argv, 1)),
      environment_(pointers_into(launch.environment)),
      plan_{.cgroup = files.cgroup,
            .input = files.input,
            .output = files.output,
            .error_output = files.error_output,
            .folder = launch.cwd.c_str(),
            .input_path = launch.stdin_path.empty() ? nullptr : launch.stdin_path.c_str(),
            .umask = launch.umask,
            .fd_limit = rlimits.files,
            .process_limit = rlimits_.processes ? &*rlimits_.processes : nullptr,
            .lock_limit = rlimits_.locks ? &*rlimits_.locks : nullptr,
            .sets_nice = launch.limits.nice.has_value(),
            .nice = launch.limits.nice.value_or(0),
            .programs = program_list_.data(),
            .argv = &argv_[1],
            .environment = environment_.data(),
            .failure = &own_failure_} {
    if (const auto& identity = launch.identity) {
        plan_.changes_user = true;
        plan_.uid = identity->uid;
        plan_.gid = identity->gid;
        plan_.groups = identity->groups.data();
        plan_.group_count = identity->groups.size();
        // A job that opens /dev/stdout opens its pipe anew.
        for (const int pipe : {files.output, files.error_output})
            sys::check(fchown(pipe, identity->uid, identity->gid), "hand over a pipe");
    }
    const long pid = spawn();
    if (pid < 0) throw sys::SystemFailure(static_cast<int>(-pid), "start a process");
    pid_ = static_cast<pid_t>(pid);
}

long Child::spawn() {
    // Seccomp filters, as in containers and under RestrictNamespaces=, refuse clone3 whole.
    const auto is_refusal = [](long status) { return status == -ENOSYS || status == -EPERM; };
    // The OOM killer takes all who share memory with its victim, and another user must never share it.
    long pid = launch_.limits.memory || launch_.identity ? -ENOTSUP : clone_sharing_memory(plan_, stack_);
    if (pid != -ENOTSUP && !is_refusal(pid)) return pid;
    shared_failure_ = map_shared_failure();
    plan_.failure = shared_failure_.get();
    if (pid == -ENOTSUP) pid = clone_copying_memory(plan_);
    return is_refusal(pid) ? fork_and_join(plan_) : pid;
}

bool Child::shares_memory() const {
    return !shared_failure_ && !sys::has_called_exec(pid_);
}

void Child::record_exit(const siginfo_t& status, WallTime at, Ending& ending) const {
    ending.exited_at = at;
    (status.si_code == CLD_EXITED ? ending.exit_code : ending.signal) = status.si_status;
    if (const auto failed = failure()) {
        ending.spawn_failure = failed->detail;
        ending.exit_code = failed->exit_code;
    }
}

std::optional<SpawnFailure> Child::failure() const {
    const auto [step, error] = *plan_.failure;
    const std::string_view program = program_of(launch_);
    const int status = error == ENOENT || error == ENOTDIR ? 127 : 126;
    const auto because = [&, number = error](std::string_view what, std::string_view name) {
        return SpawnFailure{
            fmt::format("{} \"{:.4096}\": {}", what, name, std::generic_category().message(number)), status};
    };
    switch (step) {
        case ChildFailure::Step::none:
            return std::nullopt;
        case ChildFailure::Step::set_up:
            return because("cannot set up a process for", program);
        case ChildFailure::Step::folder:
            return because("cannot enter the folder", launch_.cwd);
        case ChildFailure::Step::input:
            return because("cannot open the standard input", launch_.stdin_path);
        case ChildFailure::Step::interpreter:
            return because("cannot find the interpreter (see its #! line and its line ends) of the program",
                           program);
        case ChildFailure::Step::program:
            break;
    }
    if (error == EACCES)
        return SpawnFailure{fmt::format("the program \"{:.4096}\" is not executable", program), 126};
    if (error != ENOENT) return because("cannot run the program", program);
    return SpawnFailure{fmt::format("no such program \"{:.4096}\"{}", program,
                                    is_searched_for(program) ? " in the PATH" : ""),
                        127};
}

}  // namespace cgjob::keeper
