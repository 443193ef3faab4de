#include "cgjob/keeper/tethers.hpp"

#include <sys/fanotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>

#include "cgjob/keeper/host.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::keeper {
namespace {

// Far above any real limit, and the job's id can be read from it.
constexpr std::uint64_t first_mark = 1'000'000'000'000'000'000;
constexpr pid_t service_manager_pid = 1;
// Both bound a loop that a job could otherwise keep going.
constexpr int most_searches_at_once = 4;
constexpr int most_notice_reads = 256;
constexpr Duration search_pause = 100ms;
// The watch outlasts the gap between two jobs, and then wakes an idle keeper no more.
constexpr Duration watch_linger = 2s;

std::optional<std::uint64_t> mark_of(pid_t pid) {
    return sys::read_number(fmt::format("/proc/{}/limits", pid), "Max file locks");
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

// None if that cannot be told, as of one that is gone or nested too deeply.
std::optional<uid_t> owner_of_cgroup(const std::string& path) {
    struct stat status {};
    if (stat(sys::Cgroup::directory_of(path).c_str(), &status) < 0) return std::nullopt;
    return status.st_uid;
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

Tethers::Tethers(sys::EventLoop& loop)
    : loop_(loop),
      own_mark_(mark_of(getpid())),
      search_timer_(loop, [this] { try_catch_up(); }),
      rest_timer_(loop, [this] { rest(); }) {}

void Tethers::start_watching(const sys::Cgroup& any) try {
    if (watch_ || cannot_watch_) return;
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
    if (is_shortage(failure.number())) throw;
    cannot_watch_ = true;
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

bool Tethers::systemd_may_have_moved_some() const {
    bool moved = false;
    for (int reads = 0; reads < most_notice_reads; ++reads) {
        std::array<fanotify_event_metadata, 8> notices{};
        const ssize_t size = read(writes_.get(), notices.data(), sizeof notices);
        if (size < 0 && errno == EAGAIN) return moved;
        // Any other failure has used up a notice, whose file is gone or could not be opened.
        moved = moved || size < 0;
        for (const auto& notice : std::span(notices).first(std::max(size, 0L) / sizeof notices[0])) {
            const sys::Fd file(notice.fd);
            struct stat status {};
            moved =
                moved || !file ||
                (notice.pid == service_manager_pid && (fstat(file.get(), &status) < 0 || status.st_uid != 0));
        }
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

void Tethers::try_catch_up() try { catch_up(); } catch (const Failure& failure) {
    sys::log(LOG_WARNING, "cannot look for processes that have left their jobs: {}", failure.what());
}

bool Tethers::retrieve(pid_t pid) {
    const auto mark = mark_of(pid);
    if (!mark || mark == own_mark_) return false;
    const auto process = sys::Process::open(pid);
    const auto place = sys::Cgroup::path_of_process(pid);
    const auto known = by_mark_.find(*mark);
    const Tether* tether = known != by_mark_.end() ? known->second : nullptr;
    if (!process || !place || (tether != nullptr && place == tether->cgroup_.path()) || !is_below_keeper(pid))
        return false;
    // What root has moved, as for a login under sudo, stays there.
    const auto owner = owner_of_cgroup(*place);
    if (owner == 0U || process->wait_for_exit(0s)) return false;
    // One that has changed its mark is not let into another user's job.
    if (tether != nullptr && owner == tether->uid_ &&
        tether->cgroup_.try_write("cgroup.procs", std::to_string(pid))) {
        sys::log(LOG_NOTICE, "job {}: systemd took its process {} out of its cgroup; it is back",
                 *mark - first_mark, pid);
        return true;
    }
    process->signal(SIGKILL);
    return killed_.insert(pid).second;
}

}  // namespace cgjob::keeper
