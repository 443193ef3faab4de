#include "cgjob/shim/shim.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cgjob/core/overloaded.hpp"
#include "cgjob/shim/descendants.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::shim {
namespace {

// For when the controller is away, and so cannot pass on that there are orders.
constexpr Duration orders_poll = 10s;
constexpr Duration full_spool_pause = 500ms;

// What tells a job of its allocation.
std::vector<std::string> variables_from_slurm() {
    constexpr std::array starts = std::to_array<std::string_view>(
        {"SLURM_", "SLURMD_",
         "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=", "GPU_DEVICE_ORDINAL=", "ZE_AFFINITY_MASK="});
    std::vector<std::string> variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const auto begins = [&](std::string_view start) {
            return std::string_view(*entry).starts_with(start);
        };
        if (std::any_of(starts.begin(), starts.end(), begins)) variables.emplace_back(*entry);
    }
    return variables;
}

std::uint64_t cpu_usec_of_children() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * Duration(1s).count() + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

}  // namespace

Shim::Shim(const slurm::Folder& folder, std::uint32_t index)
    : folder_(folder),
      index_(index),
      deadline_timer_(loop_, [] {}),
      orders_timer_(loop_, [this] { read_orders(); }),
      recorder_(loop_, folder.open_output(index)) {
    if (const char* node = std::getenv("SLURMD_NODENAME")) news_.node = node;
    watch_signals();
    read_orders();
    if (!supervision_) fail(Errc::failed, "the job's spec is not whole");
}

void Shim::watch_signals() {
    signal_watches_.emplace_back(loop_, SIGCHLD, [] {});
    signal_watches_.emplace_back(loop_, SIGURG, [this] { read_orders(); });
    // Slurm sends this before it ends a job.
    signal_watches_.emplace_back(loop_, SIGCONT, [this] { news_.in_doubt = true; });
    for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
        signal_watches_.emplace_back(loop_, number, [this] {
            reap();
            read_orders();
            news_.in_doubt = told_to_stop_ = true;
            if (has_processes_) supervision_->request_stop(StopCause::cluster, false);
        });
    }
    // As sbatch's --signal=B:USR1 asks for them.
    for (const int number : {SIGUSR1, SIGUSR2}) {
        signal_watches_.emplace_back(loop_, number, [this, number] {
            if (main_) kill(main_->pid(), number);
        });
    }
}

void Shim::read_orders() {
    orders_timer_.set(sys::mono_now() + orders_poll);
    std::vector<slurm::ToShim> messages;
    try {
        messages = folder_.read_spec(index_, spec_offset_);
    } catch (const Failure& failure) {
        sys::log(LOG_WARNING, "{}", failure.what());
    }
    // A job that has ended by itself keeps its own result.
    reap();
    for (auto& message : messages) {
        std::visit(Overloaded{[&](Launch& launch) {
                                  if (supervision_) return;
                                  launch_ = std::move(launch);
                                  supervision_.emplace(launch_.policy, sys::mono_now());
                              },
                              [&](const order::Stop& stop) {
                                  told_to_stop_ = true;
                                  if (supervision_ && (has_processes_ || !ending_.started_at))
                                      supervision_->request_stop(stop.cause, stop.without_grace);
                              },
                              [&](const order::Signal& signal) {
                                  if (!signal.main_only) signal_descendants({signal.number});
                                  if (signal.main_only && main_) kill(main_->pid(), signal.number);
                              }},
                   message);
    }
}

Ending Shim::run() {
    if (supervision_->cause() == StopCause::none) spawn();
    for (reap(); has_processes_; reap()) {
        advance();
        loop_.run_turn();
    }
    ending_.emptied_at = sys::wall_now();
    while (!recorder_.finish() && !told_to_stop_) loop_.run_turn();
    conclude();
    return ending_;
}

void Shim::spawn() {
    // Slurm enforces the limits, and only it can tell of a kill for memory.
    news_.in_doubt = std::exchange(launch_.limits, {}).memory.has_value();
    launch_.environment = with_variables(launch_.environment, variables_from_slurm());
    try {
        keeper::JobRlimits rlimits;
        getrlimit(RLIMIT_NOFILE, &rlimits.files);
        const sys::Fd input = sys::open(AT_FDCWD, "/dev/null", O_RDONLY);
        const auto [output, error_output] = recorder_.open_pipes();
        const Now now = sys::now();
        main_.emplace(launch_, keeper::Child::Files{-1, input.get(), output.get(), error_output.get()},
                      rlimits);
        supervision_.emplace(launch_.policy, now.mono);
        news_.started_at = ending_.started_at = now.wall;
        has_processes_ = true;
    } catch (const sys::SystemFailure& failure) {
        ending_.spawn_failure = failure.what();
        ending_.exit_code = 126;
    }
    tell_so_far();
}

void Shim::reap() {
    siginfo_t status{};
    for (; has_processes_; status = {}) {
        has_processes_ = waitid(P_ALL, 0, &status, WEXITED | WNOHANG) == 0;
        if (status.si_pid == 0) return;
        if (!main_ || status.si_pid != main_->pid()) continue;
        const Now now = sys::now();
        main_->record_exit(status, now.wall, ending_);
        main_.reset();
        supervision_->main_exited(now.mono);
    }
}

void Shim::advance() {
    const auto action = supervision_->advance(sys::mono_now());
    if (action == Supervision::Action::kill) signal_descendants({SIGKILL});
    if (action == Supervision::Action::signal) {
        const std::size_t count = signal_descendants({launch_.stop_signal, SIGCONT});
        if (supervision_->cause() == StopCause::leftovers)
            ending_.leftovers = static_cast<std::uint32_t>(count);
    }
    if (action != Supervision::Action::none) note_stop_began();
    deadline_timer_.set(supervision_->next_deadline());
}

void Shim::note_stop_began() {
    if (ending_.signalled_at) return;
    news_.signalled_at = ending_.signalled_at = sys::wall_now();
    tell_so_far();
}

// Later news says all this again.
void Shim::tell_so_far() {
    try {
        folder_.add_news(index_, news_);
    } catch (const sys::SystemFailure& failure) {
        sys::log(LOG_WARNING, "{}", failure.what());
    }
}

void Shim::conclude() {
    sigset_t pending;
    sigpending(&pending);
    ending_.cause = supervision_->cause();
    ending_.escalated = supervision_->escalated();
    ending_.leftovers_expected = launch_.policy.leftovers == LeftoverPolicy::kill;
    ending_.usage.cpu_usec = cpu_usec_of_children();
    ending_.output_failure = recorder_.failure();
    const bool heard_from_slurm = sigismember(&pending, SIGCONT) == 1 || sigismember(&pending, SIGTERM) == 1;
    // Nothing that Slurm could say would change a stop that began here.
    const bool own_stop = ending_.cause == StopCause::cancel || ending_.cause == StopCause::timeout;
    news_.in_doubt = !own_stop && (news_.in_doubt || heard_from_slurm || ending_.signal == SIGKILL);
    news_.ending = ending_;
    for (;;) {
        try {
            return folder_.add_news(index_, news_);
        } catch (const sys::SystemFailure& failure) {
            if (told_to_stop_ || (failure.number() != ENOSPC && failure.number() != EDQUOT)) throw;
        }
        deadline_timer_.set(sys::mono_now() + full_spool_pause);
        loop_.run_turn();
    }
}

}  // namespace cgjob::shim
