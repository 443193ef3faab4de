#include <sys/prctl.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "cgjob/keeper/keeper.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::keeper {
namespace {

// Names the parent of the jobs' cgroups. A standalone keeper's is not always where the last one's was.
constexpr const char* jobs_cgroup_note = "jobs-cgroup";

// RLIMIT_NPROC counts all of a user's tasks, and binds all but root. With a lower one, jobs run out first.
std::optional<rlimit> process_limit_for_jobs() {
    rlimit limit{};
    if (geteuid() == 0 || getrlimit(RLIMIT_NPROC, &limit) < 0 || limit.rlim_cur == RLIM_INFINITY)
        return std::nullopt;
    limit.rlim_cur -= task_reserve(limit.rlim_cur);
    return limit;
}

// Jobs inherit whatever is not set for each, so this is their starting point too.
JobRlimits prepare_process() {
    sys::reset_signals();
    for (const int number : {SIGPIPE, SIGXFSZ, SIGHUP, SIGTERM, SIGINT}) sys::block_signal(number);
    closefrom(3);
    sys::occupy_standard_fds();
    sys::check(dup2(sys::open(AT_FDCWD, "/dev/null", O_RDONLY).get(), STDIN_FILENO), "open /dev/null");
    setsid();
    umask(077);
    sys::check(prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
    return {sys::raise_fd_limit(), process_limit_for_jobs()};
}

void keep(sys::Instance instance, const std::string& cgroup) {
    const JobRlimits job_rlimits = prepare_process();
    const std::string state_path = sys::state_directory(instance);
    const sys::Fd state = sys::open_private_directory(state_path);
    const auto lock = sys::try_lock(state.get(), sys::keeper_lock_name);
    if (!lock) fail(Errc::unavailable, "another keeper is using {}", state_path);

    const auto jobs = set_up_cgroups(cgroup.empty() ? sys::Cgroup::own_path() : cgroup);
    sys::EventLoop loop;
    Keeper keeper(loop, {instance, state_path, sys::keeper_directory(instance), jobs, job_rlimits});
    keeper.adopt_from(jobs);
    if (const auto earlier = sys::read_file(state.get(), jobs_cgroup_note); earlier != jobs->path()) {
        if (auto parent = earlier ? sys::Cgroup::open(*earlier) : std::nullopt) {
            keeper.adopt_from(std::make_shared<const sys::Cgroup>(std::move(*parent)));
        }
        sys::replace_file(state.get(), jobs_cgroup_note, jobs->path());
    }
    if (instance != sys::Instance::standalone) {
        const auto unit = jobs->parent();
        if (const auto slice = unit ? unit->parent() : std::nullopt) keeper.adopt_scopes(*slice);
        sd_notify(0, "READY=1");
    }
    keeper.run();
}

}  // namespace
}  // namespace cgjob::keeper

int main(int argc, char** argv) {
    using namespace cgjob;
    try {
        const std::string_view flag = argc > 1 ? argv[1] : "";
        const auto instance = flag.starts_with("--") ? sys::parse_instance(flag.substr(2)) : std::nullopt;
        if (!instance || argc != (instance == sys::Instance::standalone ? 3 : 2)) {
            fail(Errc::invalid_argument,
                 "cgjobd starts this program, as: --system | --user | --standalone CGROUP");
        }
        keeper::keep(*instance, argc > 2 ? argv[2] : "");
        return 0;
    } catch (const std::exception& error) {
        sys::log(LOG_ERR, "{}", error.what());
        return 1;
    }
}
