#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "cgjob/store/queries.hpp"
#include "store/workload.hpp"

// Random workloads, judged by the test's own account of what was asked and by what the store reports.
namespace cgjob::random_workload {

constexpr std::uint64_t disks = 3;
constexpr std::uint64_t gpu_shares = 2;
constexpr std::uint64_t memory_megabytes = 8;
const std::map<std::string, std::uint32_t> slots = {{"default", 4}, {"other", 2}};
const std::vector<std::string> gpus = {"0", "1", "2"};

struct Job {
    std::string queue;
    int priority = 0;
    std::uint64_t disks = 0;
    std::uint64_t gpus = 0;
    bool whole = false;
    std::uint64_t megabytes = 0;
    std::optional<IdRange> after_ok;
    std::optional<IdRange> after_end;
    JobId batch;
    std::uint32_t batch_slots = 0;
    bool held = false;
    WallTime not_before;
    bool has_run = false;

    [[nodiscard]] bool competes_with(const Job& other) const {
        return (disks > 0 && other.disks > 0) || (gpus > 0 && other.gpus > 0) ||
               (megabytes > 0 && other.megabytes > 0);
    }
};

struct Use {
    std::map<std::string, std::uint32_t> queues;
    std::map<JobId, std::uint32_t> batches;
    std::map<std::string, std::uint64_t> gpus;
    std::uint64_t disks = 0;
    std::uint64_t megabytes = 0;
};

class History {
public:
    explicit History(std::uint64_t seed)
        : random_(seed),
          bench_({{"default", {.slots = slots.at("default")}}, {"other", {.slots = slots.at("other")}}},
                 {{"disk", {.count = disks}},
                  {"gpu", {.items = gpus, .shares = gpu_shares}},
                  {"memory", {.count = memory_megabytes << 20}}}) {}

    void act() {
        const std::uint64_t choice = jobs_.empty() ? 0 : below(20);
        const JobId any{1 + below(std::max<std::size_t>(jobs_.size(), 1))};
        if (choice < 7) {
            submit();
        } else if (choice < 14) {
            end_one();
        } else if (choice == 14 && states_[any].state == JobState::queued) {
            bench_.step(event::Cancel{{any, any}, CancelRequest::graceful});
        } else if (choice == 15 && states_[any].state == JobState::queued) {
            set_held(any, !jobs_[any].held);
        } else if (choice == 16) {
            bench_.now += 2s;
        } else if (choice == 17) {
            bench_.restart();
        } else if (choice == 18 && states_[any].state == JobState::finished) {
            if (states_[any].result != Result::dependency_failed) jobs_[any] = as_new(jobs_[any]);
            jobs_[any].has_run = false;
            bench_.retry(any);
        }
        end_turn();
    }

    void run_to_the_end() {
        for (auto& [id, job] : jobs_) {
            if (states_[id].state == JobState::queued) set_held(id, false);
        }
        do {
            end_one();
            bench_.now += 1h;
            end_turn();
        } while (!bench_.runner().active().empty());
        for (const auto& [id, summary] : states_) RC_ASSERT(summary.state == JobState::finished);
    }

private:
    std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
    bool one_in(std::uint64_t odds) { return below(odds) == 0; }

    static Job as_new(Job job) {
        job.held = false;
        job.not_before = {};
        return job;
    }

    void set_held(JobId id, bool held) {
        jobs_[id].held = held;
        bench_.step(event::Hold{id, held});
    }

    std::optional<IdRange> some_jobs(OptionTexts& options, const char* option) {
        if (jobs_.empty() || !one_in(4)) return std::nullopt;
        const JobId last{jobs_.size() - below(std::min<std::size_t>(jobs_.size(), 8))};
        const IdRange ids{last - below(std::min<std::uint64_t>(last.value, 3)), last};
        options[option] = {fmt::format("{}-{}", ids.first, ids.last)};
        return ids;
    }

    void submit() {
        Job job{.queue = one_in(3) ? "other" : "default",
                .priority = one_in(4) ? static_cast<int>(below(3)) - 1 : 0,
                .disks = one_in(3) ? 1 + below(disks) : 0,
                .gpus = one_in(3) ? 1 + below(gpus.size()) : 0,
                .whole = one_in(3),
                .megabytes = one_in(4) ? 1 + below(memory_megabytes) : 0,
                .held = one_in(10)};
        const std::uint64_t count = one_in(4) ? 2 + below(3) : 1;
        job.batch_slots = count > 1 ? static_cast<std::uint32_t>(below(3)) : 0;
        OptionTexts options = {
            {"queue", {job.queue}},
            {"priority", {std::to_string(job.priority)}},
            {"resource", {fmt::format("disk={},gpu={}{}", job.disks, job.gpus, job.whole ? ":all" : "")}},
            {"memory", {job.megabytes > 0 ? fmt::format("{}M", job.megabytes) : "infinity"}},
            {"hold", {job.held ? "true" : "false"}},
            {"retries", {one_in(4) ? "2" : "0"}},
            {"backoff", {"0"}},
            {"batch-slots", {std::to_string(job.batch_slots)}}};
        job.after_ok = some_jobs(options, "after-ok");
        job.after_end = some_jobs(options, "after-end");
        const auto delay = one_in(8) ? std::optional<Duration>(3s) : std::nullopt;
        job.not_before = bench_.now + delay.value_or(0s);
        const IdRange ids = bench_.submit(options, count, delay);
        job.batch = ids.first;
        for (JobId id = ids.first; id <= ids.last; ++id) jobs_[id] = job;
    }

    void end_one() {
        const auto& active = bench_.runner().active();
        if (!active.empty())
            bench_.exit(std::next(active.begin(), static_cast<long>(below(active.size())))->first,
                        one_in(5) ? 1 : 0);
    }

    bool all_are(std::optional<IdRange> ids, bool successful) {
        for (JobId id = ids ? ids->first : JobId{1}; ids && id <= ids->last; ++id) {
            if (successful ? states_[id].result != Result::success : !states_[id].result) return false;
        }
        return true;
    }

    // A job that is being retried has passed its dependencies before.
    bool is_ready(const Job& job) {
        return !job.held && job.not_before <= bench_.now &&
               (job.has_run || (all_are(job.after_ok, true) && all_are(job.after_end, false)));
    }

    Use check_use() {
        Use use;
        for (const auto& [id, job] : jobs_) {
            if (states_[id].state != JobState::running) continue;
            RC_ASSERT(++use.queues[job.queue] <= slots.at(job.queue));
            RC_ASSERT(++use.batches[job.batch] <= (job.batch_slots > 0 ? job.batch_slots : UINT32_MAX));
            RC_ASSERT((use.disks += job.disks) <= disks);
            RC_ASSERT((use.megabytes += job.megabytes) <= memory_megabytes);
            std::set<std::string> items;
            for (const auto& held : bench_.record(id).resources) {
                if (held.starts_with("gpu:")) items.insert(held.substr(4));
            }
            RC_ASSERT(items.size() == job.gpus);
            for (const auto& item : items)
                RC_ASSERT((use.gpus[item] += job.whole ? gpu_shares : 1) <= gpu_shares);
        }
        return use;
    }

    static bool fits(const Job& job, Use& use) {
        const auto has_room = [&](const std::string& item) {
            return use.gpus[item] + (job.whole ? gpu_shares : 1) <= gpu_shares;
        };
        return use.queues[job.queue] < slots.at(job.queue) &&
               (job.batch_slots == 0 || use.batches[job.batch] < job.batch_slots) &&
               use.disks + job.disks <= disks && use.megabytes + job.megabytes <= memory_megabytes &&
               static_cast<std::uint64_t>(std::count_if(gpus.begin(), gpus.end(), has_room)) >= job.gpus;
    }

    void end_turn() {
        const auto started = bench_.end_turn();
        store::select_jobs(bench_.store().database(), {}, {}, [&](const store::JobSummary& job) {
            states_[job.id] = job;
            return true;
        });
        for (const JobId id : started) {
            RC_ASSERT(is_ready(jobs_[id]));
            jobs_[id].has_run = true;
        }
        Use use = check_use();
        std::map<Rank, const Job*> ready;
        for (const auto& [id, job] : jobs_) {
            if (states_[id].state == JobState::queued && is_ready(job)) ready[{job.priority, id}] = &job;
        }
        for (auto waiting = ready.begin(); waiting != ready.end(); ++waiting) {
            const auto has_first_claim = [&](const auto& earlier) {
                return earlier.second->competes_with(*waiting->second);
            };
            RC_ASSERT(!fits(*waiting->second, use) || std::any_of(ready.begin(), waiting, has_first_claim));
        }
    }

    std::mt19937_64 random_;
    workload::Bench bench_;
    std::map<JobId, Job> jobs_;
    std::map<JobId, store::JobSummary> states_;
};

RC_GTEST_PROP(RandomWorkload, NeverOverCommitsStartsEarlyIdlesOrStalls, ()) {
    History history(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
    for (int step = 0; step < 120; ++step) history.act();
    history.run_to_the_end();
}

}  // namespace cgjob::random_workload
