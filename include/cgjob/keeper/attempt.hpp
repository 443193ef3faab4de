#pragma once

#include <csignal>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "cgjob/keeper/child.hpp"
#include "cgjob/keeper/freezer.hpp"
#include "cgjob/keeper/limiter.hpp"
#include "cgjob/keeper/notices.hpp"
#include "cgjob/keeper/output.hpp"
#include "cgjob/keeper/site.hpp"

namespace cgjob::keeper {

// One attempt, from its spawn until its cgroup is gone and its output is safe.
class Attempt {
public:
    // Who the attempt answers to.
    struct Owner {
        // Its standard input: 0 for /dev/null, or none if what was handed over is lost.
        std::function<std::optional<int>(const Launch&)> input_for;
        std::function<void(pid_t, AttemptId)> spawned;
        // Collects every child that has exited, through `main_exited`.
        std::function<void()> reap;
        // Must not destroy the attempt before the loop turn ends.
        std::function<void(report::Ended, bool spare_file)> ended;
    };

    Attempt(Host& host, const Owner& owner, Launch launch, std::unique_ptr<Site> site);

    [[nodiscard]] const std::string& queue() const { return launch_.queue; }

    void start();
    // Kills what an earlier keeper left of it.
    void adopt(std::unique_ptr<JobCgroup> cgroup);

    void stop(StopCause cause, bool without_grace);
    void limit(const StopDeadline& deadline);
    void main_exited(const siginfo_t& status);

    void freeze(bool frozen);
    void signal(const order::Signal& order);
    void adjust(std::optional<Duration> timeout, const Limits& limits);

    // Tells a new daemon what the one before it was told.
    void repeat_reports() const;

private:
    void spawn(const JobCgroup::Parent& parent);
    void discard_cgroup();
    void fail_to_spawn(const SpawnFailure& failure);
    void on_timer();
    void advance();
    void carry_out_orders();
    std::size_t signal_tree(std::initializer_list<int> signals);
    void send_stop_signal();
    void kill();
    void note_stop_began();
    bool is_empty();
    bool finish_if_empty();
    void finish();

    Host& host_;
    const Owner& owner_;
    Launch launch_;
    std::unique_ptr<Site> site_;
    Supervision supervision_;
    StopDeadline runner_stop_;
    sys::Timer timer_;
    Output output_;
    std::unique_ptr<JobCgroup> cgroup_;
    std::optional<sys::IoWatch> emptied_watch_;
    std::optional<Tethers::Tether> tether_;
    std::optional<Limiter> limiter_;
    std::optional<Freezer> freezer_;
    std::optional<Notices> notices_;
    std::optional<bool> freeze_due_;
    std::vector<order::Signal> signals_due_;
    std::optional<Child> main_;  // until it is reaped
    std::optional<report::Started> started_;
    MonoTime spawned_at_;
    Ending ending_;
    bool adopted_ = false;
    bool over_ = false;
};

}  // namespace cgjob::keeper
