#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cgjob/config/config_source.hpp"
#include "cgjob/core/runner.hpp"
#include "cgjob/daemon/cluster_executor.hpp"
#include "cgjob/daemon/disk_guard.hpp"
#include "cgjob/daemon/journal.hpp"
#include "cgjob/daemon/keeper_executor.hpp"
#include "cgjob/store/store.hpp"
#include "cgjob/sys/instance.hpp"

namespace cgjob::daemon {

// Joins the runner's rules to the store and the executors. Nothing leaves it, as an order or as a reply,
// before the changes behind it are committed; if they cannot be, it forgets them as a crash would, and
// recovers.
class Engine {
public:
    struct Hooks {
        std::function<void()> start_keeper;
        std::function<void(JobId)> output_grew;
        std::function<void(JobId)> job_finished;
        std::function<bool(JobId)> is_watched;
        std::function<void()> progressed;  // within a long turn
    };
    // Gets null once all that came before is committed, or else the reason why it never will be.
    using Completion = std::function<void(const Error* failure)>;

    Engine(sys::EventLoop& loop, sys::Instance instance, int state_directory, config::ConfigSource& config,
           Hooks hooks);

    [[nodiscard]] const Runner& runner() const { return runner_; }
    Lifecycle& lifecycle() { return lifecycle_; }
    store::Store& store() { return store_; }
    ClusterExecutor& cluster() { return cluster_; }
    KeeperLink& keeper() { return keeper_; }
    [[nodiscard]] int output_directory() const { return output_directory_.get(); }
    [[nodiscard]] bool disk_low() const { return disk_low_; }
    // Whether it serves several users.
    [[nodiscard]] bool is_shared() const { return instance_ == sys::Instance::system; }
    [[nodiscard]] const Quota& quota() const { return config_.current().users; }
    // As the latest keeper told them.
    [[nodiscard]] const Abilities& abilities() const { return abilities_; }
    // Erasing rewrites every page that it frees, into the log first, so on a full disk it goes in small
    // steps.
    [[nodiscard]] std::size_t most_erased_at_once() const { return disk_low_ ? 16 : 10'000; }
    // Why the store cannot be written, while that lasts.
    [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }
    [[nodiscard]] std::uint64_t last_committed_event() const { return last_committed_event_; }
    [[nodiscard]] std::uint64_t attempts_ended() const { return attempts_ended_; }

    // For an order that is not stored, and so needs a keeper to take it now.
    void require_keeper() const {
        if (!keeper_.connected()) fail(Errc::unavailable, "the keeper is starting; try again");
    }

    // Runs work that uses the store. If the store fails, recovers and returns why.
    std::optional<Error> guarded(const std::function<void()>& work);

    // These may throw StorageFailure, so they belong in `guarded`.
    void step(Event event);
    store::Store::Tell stepper() {
        return [this](Event event) { step(std::move(event)); };
    }
    store::Receipt submit(store::Submission submission);
    store::Receipt publish(store::Draft& draft);
    // Before a queued job is changed: afterwards none can start until the turn ends.
    void recall_offers();
    Expected<> try_recall_offers();
    void apply_config();
    void check_disk();
    std::uint64_t bytes_left_for(std::uint32_t uid);
    void erase(std::span<const JobId> ids);

    void after_commit(Completion completion) { completions_.push_back(std::move(completion)); }
    // Commits, then acts. If the commit fails, recovers and returns why.
    std::optional<Error> settle();
    // Starts what fits, and settles unless all that is new can wait to share a later commit.
    void end_turn();

    // Finished jobs that were submitted with `rm`, since the last call.
    std::vector<JobId> take_expendable() { return std::exchange(expendable_, {}); }

private:
    void load();
    void receive(wire::FromKeeper message);
    void greet(report::Greeting greeting);
    [[nodiscard]] bool can_wait(const Change& change) const;
    void take(Change& change, WallTime now);
    void output_grew(JobId job);
    void measure_output(JobId job);
    // What each user has stored, with the output of their running jobs.
    std::map<std::uint32_t, std::uint64_t> bytes_held();
    void check_quotas();
    void send_settings();
    void schedule();
    void submit_on_idle(const IdleQueue& queue);
    void send_orders();
    void rest_while_relaying();
    void recover(const Error& failure);
    void retry_store();

    sys::Instance instance_;
    config::ConfigSource& config_;
    Hooks hooks_;
    DiskGuard disk_;
    store::Store store_;
    sys::Fd output_directory_;
    Lifecycle lifecycle_;
    Runner runner_{lifecycle_};
    KeeperLink keeper_;
    KeeperExecutor local_;
    ClusterExecutor cluster_;

    Abilities abilities_;
    sys::Alarm start_alarm_;
    sys::Timer pressure_timer_;
    sys::Timer offer_timer_;
    bool queues_changed_ = false;
    std::vector<IdleQueue> idle_queues_;

    std::vector<Order> orders_;
    std::vector<Order> cluster_orders_;
    std::vector<Completion> completions_;
    Journal journal_;
    std::vector<AttemptNews> news_;  // for the journal, once committed
    std::vector<JobId> expendable_;
    bool commit_due_ = false;
    sys::Timer commit_timer_;
    std::uint64_t last_committed_event_ = 0;
    std::uint64_t attempts_ended_ = 0;

    std::map<std::uint32_t, std::optional<std::uint64_t>> told_stored_;
    // The store counts an attempt's output only once that has ended.
    std::map<AttemptId, std::uint64_t> running_output_;
    bool some_user_is_full_ = false;
    bool disk_low_ = false;
    sys::Timer disk_timer_;
    std::optional<Error> fault_;
    sys::Timer retry_timer_;
    Duration retry_pause_{};
};

}  // namespace cgjob::daemon
