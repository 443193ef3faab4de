#include "cgjob/keeper/attempt.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/wire/usage.hpp"

namespace cgjob::keeper {
namespace {

// Before another try, when fds, pids or memory have run out.
constexpr Duration shortage_pause = 100ms;

}  // namespace

Attempt::Attempt(Host& host, const Owner& owner, Launch launch, std::unique_ptr<Site> site)
    : host_(host),
      owner_(owner),
      launch_(std::move(launch)),
      site_(std::move(site)),
      supervision_({}, sys::mono_now()),
      timer_(host.loop, [this] { on_timer(); }),
      output_(host, launch_, [this](bool held) {
          supervision_.set_held(Supervision::Hold::full_disk, held, sys::mono_now());
          timer_.set(supervision_.next_deadline());
      }) {}

void Attempt::start() {
    try {
        if (launch_.identity && !launch_.identity->known)
            fail(Errc::access_denied, "its user, {}, has no account", launch_.identity->uid);
        // It may have been accepted when the runner could do more.
        must(check_enforceable(launch_.limits, launch_.scope, host_.survey.abilities));
        const auto parent =
            site_->prepare({[this] { on_timer(); }, [this] { stop(StopCause::cancel, false); }});
        if (parent) return spawn(parent);
        timer_.set(supervision_.next_deadline());
    } catch (const sys::SystemFailure& failure) {
        if (!is_shortage(failure.number())) return fail_to_spawn({failure.what(), 126});
        if (!started_) discard_cgroup();
        timer_.start(shortage_pause);
    } catch (const Failure& failure) {
        fail_to_spawn({failure.what(), 126});
    }
}

void Attempt::spawn(const JobCgroup::Parent& parent) {
    const auto input = owner_.input_for(launch_);
    if (!input) return fail_to_spawn({"the standard input that it was handed is gone; submit it again", 126});
    cgroup_ = JobCgroup::make(parent, launch_.id);
    limiter_.emplace(host_, cgroup_->cgroup(), launch_.limits,
                     [this] { return main_ && main_->shares_memory(); });
    if (launch_.sd_notify)
        notices_
            .emplace(host_, launch_.id, cgroup_->cgroup().path(),
                     launch_.identity ? launch_.identity->uid : geteuid())
            .name_in(launch_.environment);
    JobRlimits rlimits = host_.job_rlimits;
    if (launch_.identity) {
        const rlim_t mark =
            tether_.emplace(host_.tethers, launch_.id.job, launch_.identity->uid, cgroup_->cgroup()).mark();
        rlimits.locks = {mark, mark};
    }
    const auto [output, error_output] = output_.open_pipes();
    const Now now = sys::now();
    main_.emplace(launch_, Child::Files{cgroup_->cgroup().fd(), *input, output.get(), error_output.get()},
                  rlimits);
    owner_.spawned(main_->pid(), launch_.id);
    started_ = {launch_.id, now.wall, main_->pid(), cgroup_->cgroup().path()};
    ending_.started_at = now.wall;
    spawned_at_ = now.mono;
    host_.tell(*started_);
    supervision_ = Supervision(launch_.policy, now.mono);
    supervision_.limit(runner_stop_);
    advance();
}

void Attempt::discard_cgroup() {
    output_.close_pipes();
    tether_.reset();
    if (cgroup_) static_cast<void>(cgroup_->remove());
    cgroup_.reset();
}

void Attempt::fail_to_spawn(const SpawnFailure& failure) {
    ending_.spawn_failure = failure.detail;
    ending_.exit_code = failure.exit_code;
    discard_cgroup();
    finish();
}

void Attempt::adopt(std::unique_ptr<JobCgroup> cgroup) {
    cgroup_ = std::move(cgroup);
    adopted_ = true;
    supervision_.request_stop(StopCause::keeper_lost, true);
    advance();
}

void Attempt::stop(StopCause cause, bool without_grace) {
    // A job that has ended by itself keeps its own result.
    owner_.reap();
    if (started_) advance();
    if (over_) return;
    supervision_.request_stop(cause, without_grace);
    advance();
}

void Attempt::limit(const StopDeadline& deadline) {
    runner_stop_ = runner_stop_.tightened(deadline);
    supervision_.limit(deadline);
    if (!over_) timer_.set(started_ ? supervision_.next_deadline() : sys::mono_now());
}

void Attempt::main_exited(const siginfo_t& status) {
    const Now now = sys::now();
    main_->record_exit(status, now.wall, ending_);
    main_.reset();
    supervision_.main_exited(now.mono);
    advance();
}

void Attempt::on_timer() {
    owner_.reap();
    advance();
    if (!over_ && !started_ && !adopted_) start();
}

void Attempt::advance() {
    if (over_) return;
    const bool has_processes = started_ || adopted_;
    try {
        if (has_processes && finish_if_empty()) return;
        const auto action = supervision_.advance(sys::mono_now());
        if (!has_processes) {
            if (action != Supervision::Action::none) finish();
            return;
        }
        if (action == Supervision::Action::signal) send_stop_signal();
        if (action == Supervision::Action::kill) kill();
        if (started_) carry_out_orders();
        timer_.set(supervision_.next_deadline());
    } catch (const sys::SystemFailure& failure) {
        // One job's trouble must not end the keeper, and with it every other job.
        sys::log(LOG_WARNING, "job {}: {}", launch_.id.job, failure.what());
        timer_.set(sys::mono_now() + shortage_pause);
    }
}

void Attempt::note_stop_began() {
    if (ending_.signalled_at) return;
    freezer_.reset();
    ending_.signalled_at = sys::wall_now();
    host_.tell(report::Signalled{launch_.id, *ending_.signalled_at});
}

// The main process may be outside the cgroup, yet to join it or gone from it. Its pid is safe to use
// until it is reaped.
std::size_t Attempt::signal_tree(std::initializer_list<int> signals) {
    const auto signalled = cgroup_->cgroup().signal_all(signals);
    if (main_ && !std::binary_search(signalled.begin(), signalled.end(), main_->pid())) {
        for (const int number : signals) ::kill(main_->pid(), number);
    }
    return signalled.size();
}

void Attempt::send_stop_signal() {
    note_stop_began();
    const std::size_t count = signal_tree({launch_.stop_signal, SIGCONT});
    if (supervision_.cause() == StopCause::leftovers) ending_.leftovers = static_cast<std::uint32_t>(count);
    cgroup_->cgroup().thaw_all();
}

void Attempt::kill() {
    note_stop_began();
    if (main_) ::kill(main_->pid(), SIGKILL);
    cgroup_->cgroup().write("cgroup.kill", "1");
}

// Closing the pipes frees the fds that it takes to finish, where there are no others.
bool Attempt::is_empty() {
    if (cgroup_->events().populated()) return false;
    try {
        if (tether_) tether_->tighten();
    } catch (const sys::SystemFailure&) {
        output_.close_pipes();
        tether_->tighten();
    }
    if (tether_ && cgroup_->events().populated()) return false;
    output_.close_pipes();
    return true;
}

bool Attempt::finish_if_empty() {
    if (main_) return false;
    if (!is_empty()) {
        // The notice comes at most every 10 ms, so it is only for when the main process was not the last.
        if (!emptied_watch_)
            emptied_watch_.emplace(host_.loop, cgroup_->events().fd(), EPOLLPRI, [this] { advance(); });
        return false;
    }
    ending_.usage = wire::read_usage(cgroup_->cgroup(), host_.survey.gauges, sys::mono_now() - spawned_at_);
    ending_.out_of_memory =
        host_.survey.counts_oom_kills && cgroup_->cgroup().read_number("memory.events", "oom_kill") > 0;
    if (!cgroup_->remove()) {
        if (cgroup_->events().populated()) return finish_if_empty();
        sys::log(LOG_WARNING, "cannot remove the empty cgroup {}", cgroup_->cgroup().path());
    }
    finish();
    return true;
}

void Attempt::finish() {
    over_ = true;
    timer_.set(std::nullopt);
    emptied_watch_.reset();
    tether_.reset();
    limiter_.reset();
    freezer_.reset();
    cgroup_.reset();
    ending_.cause = supervision_.cause();
    ending_.escalated = supervision_.escalated();
    ending_.leftovers_expected = launch_.policy.leftovers == LeftoverPolicy::kill;
    ending_.emptied_at = sys::wall_now();
    const report::Notice notice = notices_ ? notices_->conclude() : report::Notice{launch_.id};
    notices_.reset();
    site_->vacate([this, notice] {
        output_.close([this, notice](Output::Kept kept) {
            ending_.output_failure = kept.failure;
            owner_.ended(
                {launch_.id, ending_, std::move(kept.inline_frames), kept.in_file || adopted_, notice},
                output_.leaves_spare_file());
        });
    });
}

void Attempt::repeat_reports() const {
    if (started_) host_.tell(*started_);
    if (started_ && notices_) notices_->repeat_report();
    if (ending_.signalled_at) {
        host_.tell(report::Signalled{launch_.id, *ending_.signalled_at});
    } else if (started_) {
        host_.tell(report::Frozen{launch_.id, freezer_ && freezer_->confirmed_frozen()});
    }
}

}  // namespace cgjob::keeper
