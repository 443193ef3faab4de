#include "cgjob/keeper/tethers.hpp"

#include <sys/fanotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cgjob/keeper/host.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::keeper {
namespace {

// Far above any real limit, and the job's id can be read from it.
constexpr std::uint64_t first_mark = 1'000'000'000'000'000'000;
constexpr pid_t service_manager_pid = 1;
// Of a cgroup that is nested too deeply to be named.
constexpr uid_t unknown_owner = -1;
// Both bound a loop that a job could otherwise keep going.
constexpr int most_searches_at_once = 4;
constexpr int most_notices_at_once = 4096;
constexpr Duration search_pause = 100ms;
// The watch outlasts the gap between two jobs, and then wakes an idle keeper no more.
constexpr Duration watch_linger = 2s;

std::optional<std::uint64_t> mark_of(pid_t pid) {
    return sys::read_number(fmt::format("/proc/{}/limits", pid), "Max file locks");
}

bool is_alive(pid_t pid) {
    const auto process = sys::Process::open(pid);
    return process && !process->wait_for_exit(0s);
}

// As their subreaper, the keeper is above every process of its jobs.
bool is_below_keeper(pid_t pid) {
    const pid_t keeper = getpid();
    // The line breaks if one in it exits meanwhile.
    for (int tries = 0; tries < most_searches_at_once; ++tries) {
        pid_t above = pid;
        while (above > service_manager_pid && above != keeper) above = sys::parent_of(above);
        if (above != 0) return above == keeper;
    }
    return false;
}

// Of the cgroup that a process is in; none if either went meanwhile. A first thread that has exited is left
// behind by a move, so the last is asked.
std::optional<uid_t> owner_of_place(pid_t pid) try {
    const auto threads = sys::threads_of(pid);
    const auto cgroup = threads.empty() ? std::nullopt : sys::Cgroup::of_process(threads.back());
    struct stat status {};
    return cgroup && fstat(cgroup->fd(), &status) == 0 ? std::optional(status.st_uid) : std::nullopt;
} catch (const sys::SystemFailure& failure) {
    if (is_shortage(failure.number())) throw;
    return failure.number() == ENAMETOOLONG ? std::optional(unknown_owner) : std::nullopt;
} catch (const Failure&) {
    // Only root can move a process to a part of the tree that is not mounted here.
    return 0;
}

}  // namespace

Tethers::Tether::Tether(Tethers& all, JobId job, std::uint32_t uid, const sys::Cgroup& cgroup)
    : all_(all), mark_(first_mark + job.value), uid_(uid), cgroup_(cgroup) {
    all.start_watching(cgroup);
    all.by_mark_[mark_] = this;
}

Tethers::Tether::~Tether() {
    all_.by_mark_.erase(mark_);
}

bool Tethers::Tether::pull_back(pid_t pid) const try {
    cgroup_.write("cgroup.procs", std::to_string(pid));
    sys::log(LOG_NOTICE, "job {}: systemd took its process {} out of its cgroup; it is back",
             mark_ - first_mark, pid);
    return true;
} catch (const sys::SystemFailure& failure) {
    if (is_shortage(failure.number())) throw;
    return false;
}

Tethers::Tethers(sys::EventLoop& loop)
    : loop_(loop),
      own_mark_(mark_of(getpid())),
      search_timer_(loop, [this] { try_catch_up(); }),
      rest_timer_(loop, [this] { rest(); }) {}

void Tethers::start_watching(const sys::Cgroup& any) try {
    if (watch_) return;
    // It stays open, as closing it waits for the kernel.
    if (!writes_)
        writes_ = sys::Fd(
            sys::check(fanotify_init(FAN_CLOEXEC | FAN_NONBLOCK, O_RDONLY | O_CLOEXEC), "use fanotify"));
    sys::check(
        fanotify_mark(writes_.get(), FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_MODIFY, any.fd(), nullptr),
        "watch the cgroups");
    rest_timer_.start(watch_linger);
    watch_.emplace(loop_, writes_.get(), EPOLLIN, [this] { try_catch_up(); });
} catch (const sys::SystemFailure& failure) {
    // The next job tries again, as does this one if fds have run out.
    if (std::exchange(has_warned_, true)) return;
    sys::log(LOG_WARNING, "{}; a user's own service manager can take processes out of their jobs",
             failure.what());
}

void Tethers::rest() {
    try_catch_up();
    if (!by_mark_.empty() || search_due_) return rest_timer_.start(watch_linger);
    fanotify_mark(writes_.get(), FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, nullptr);
    watch_.reset();
    killed_.clear();
}

// One notice at a time, or a failure after the first would go untold.
bool Tethers::systemd_may_have_moved_some() const {
    bool moved = false;
    for (int count = 0; count < most_notices_at_once; ++count) {
        fanotify_event_metadata notice{};
        const bool failed = read(writes_.get(), &notice, sizeof notice) < 0;
        if (failed && errno == EAGAIN) return moved;
        // Without a file, which is gone or could not be opened, the notice may have been of anything.
        const sys::Fd file(failed ? -1 : notice.fd);
        struct stat status {};
        moved = moved || !file ||
                (notice.pid == service_manager_pid && (fstat(file.get(), &status) < 0 || status.st_uid != 0));
    }
    return true;
}

void Tethers::catch_up() {
    if (!watch_) return;
    search_due_ = systemd_may_have_moved_some() || search_due_;
    if (search_due_) search_timer_.start(search_pause);
    // One that had strayed may have forked.
    for (int searches = 0; search_due_ && searches < most_searches_at_once; ++searches) {
        bool found = false;
        for (const pid_t pid : sys::all_processes()) found = retrieve(pid) || found;
        search_due_ = found;
    }
}

void Tethers::try_catch_up() {
    try {
        catch_up();
    } catch (const Failure& failure) {
        sys::log(LOG_WARNING, "cannot look for processes that have left their jobs: {}", failure.what());
    }
}

// It holds one fd at a time, as there may be no more.
bool Tethers::retrieve(pid_t pid) {
    const auto mark = mark_of(pid);
    if (!mark || mark == own_mark_) return false;
    // A job's own cgroup is root's, and what root has moved, as for a login under sudo, stays where it is.
    const auto owner = owner_of_place(pid);
    if (owner == 0U || !is_below_keeper(pid) || !is_alive(pid)) return false;
    if (!owner) return true;

    // One that has changed its mark is not let into another user's job.
    const auto known = by_mark_.find(*mark);
    if (known != by_mark_.end() && owner == known->second->uid_ && known->second->pull_back(pid)) return true;
    // Otherwise it may be a process of root's job, with a limit that was meant as one.
    const auto is_owners = [&](const auto& entry) { return entry.second->uid_ == owner; };
    if (*mark < first_mark && owner != unknown_owner &&
        std::none_of(by_mark_.begin(), by_mark_.end(), is_owners))
        return false;
    if (const auto process = sys::Process::open(pid)) process->signal(SIGKILL);
    return killed_.insert(pid).second;
}

}  // namespace cgjob::keeper
