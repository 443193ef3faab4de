#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "cgjob/core/runner.hpp"
#include "cgjob/store/store.hpp"

namespace cgjob::workload {

// A Runner over a real store, with a keeper that runs nothing and ends an attempt when the test says so.
class Bench {
public:
    Bench(Queues queues, Resources resources);

    // More than one is a batch. `delay` counts from now.
    IdRange submit(const OptionTexts& options, std::uint64_t count = 1, std::optional<Duration> delay = {});
    void step(Event event);
    // Returns the jobs that started.
    std::vector<JobId> end_turn();
    void exit(JobId job, int code);
    void retry(JobId job);
    // Forgets all but the store.
    void restart();

    [[nodiscard]] const Runner& runner() const { return runner_; }
    [[nodiscard]] Duration time_to_rest() const { return runner_.time_to_rest(mono_now_); }
    store::Store& store() { return store_; }
    JobRecord record(JobId job);

    // By the clock that deadlines use.
    void pass(Duration time) { mono_now_ += time; }

    WallTime now{1'800'000'000s};
    std::uint32_t uid = 0;  // of the next submissions
    // Whether turns follow each other so quickly that the keeper is offered jobs.
    bool hurried = false;
    int offers_taken = 0;
    std::vector<IdleQueue> idle_queues;

private:
    store::Store::Tell stepper();
    void start(AttemptId id);
    void take_offers();

    Queues queues_;
    Resources resources_;
    store::Store store_;
    Lifecycle lifecycle_;
    Runner runner_{lifecycle_};
    MonoTime mono_now_;
    std::vector<JobId> started_;
    std::vector<AttemptId> to_freeze_;                        // once they have started
    std::map<std::string, std::deque<order::Offer>> offers_;  // by queue
};

}  // namespace cgjob::workload
