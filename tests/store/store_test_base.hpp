#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "cgjob/core/packed.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/store/store.hpp"
#include "core/refusals.hpp"
#include "sys/temporary_directory.hpp"

namespace cgjob::test {

class StoreTest : public ::testing::Test {
protected:
    using Words = std::vector<std::string>;
    using Ids = std::vector<std::uint64_t>;

    static constexpr WallTime now{1'800'000'000s};
    static constexpr std::uint32_t uid = 1000;

    // Opens it if it is closed.
    store::Store& store() {
        if (!store_) store_ = std::make_unique<store::Store>(path);
        return *store_;
    }

    // What is not committed is lost, as in a crash.
    void close() { store_.reset(); }

    void commit_and_close() {
        store().commit();
        close();
    }

    // Other than one command is a batch.
    store::Receipt submit(const std::vector<Words>& commands, const OptionTexts& options = {},
                          const std::string& token = "") {
        OptionTexts others = options;
        const store::SharedText environment(pack(std::exchange(others["environment"], {})));
        others.erase("environment");
        const store::JobGroup group{.spec = {.options = others, .uid = uid, .environment = environment},
                                    .options = must(resolve_options(job_options(), options)),
                                    .commands = [&](const auto& add) {
                                        for (const Words& argv : commands) add(argv);
                                    }};
        return store().add({.groups = {group}, .is_batch = commands.size() != 1, .uid = uid, .token = token},
                           now, [](const Event&) {});
    }

    store::Receipt submit_many(std::size_t count, const OptionTexts& options = {}) {
        return submit(std::vector<Words>(count, {"true"}), options);
    }

    void assign(std::uint64_t job) {
        store().apply(change::Assigned{.id = {JobId{job}, 1}, .keeper = KeeperId{UINT64_MAX}}, now);
    }

    void start(std::uint64_t job) {
        assign(job);
        store().apply(report::Started{.id = {JobId{job}, 1}, .at = now, .pid = 77, .cgroup = "/job"}, now);
    }

    void run(std::uint64_t job, int exit_code = 0, const std::string& output = "") {
        const report::Ended ended{.id = {JobId{job}, 1},
                                  .ending = {.exit_code = exit_code, .exited_at = now, .emptied_at = now},
                                  .inline_output = output};
        const Verdict verdict = judge(ended.ending);
        start(job);
        store().apply(change::AttemptEnded{.report = ended, .verdict = verdict}, now);
        store().apply(change::Finished{.last = ended.id, .result = verdict.result, .at = now}, now);
    }

    void erase(const Ids& ids) {
        std::vector<JobId> jobs;
        for (const auto id : ids) jobs.push_back(JobId{id});
        store().erase(jobs, now);
    }

    JobRecord job(std::uint64_t id) { return store::read_job(store().database(), JobId{id}).value(); }

    store::StoredOutput output(std::uint64_t id) {
        return store::read_output(store().database(), {JobId{id}});
    }

    Ids selected(const OptionTexts& selector = {}, std::uint64_t after = 0) {
        Ids ids;
        store::select_jobs(store().database(), must(resolve_selector(selector)), JobId{after},
                           [&](const store::JobSummary& found) {
                               ids.push_back(found.id.value);
                               return true;
                           });
        return ids;
    }

    // What a new runner would be told of each unfinished job.
    struct Unfinished {
        std::map<std::uint64_t, Ticket> queued;
        std::map<std::uint64_t, ActiveAttempt> active;
    };

    Unfinished recovered() {
        Unfinished jobs;
        store().recover([&](const Event& told) {
            if (const auto* queued = std::get_if<event::Queued>(&told)) {
                for (JobId id = queued->ids.first; id <= queued->ids.last; ++id) {
                    jobs.queued[id.value] = queued->ticket;
                }
            } else if (const auto* active = std::get_if<event::Recovered>(&told)) {
                jobs.active[active->job.value] = active->attempt;
            }
        });
        return jobs;
    }

    TemporaryDirectory folder;
    std::string path = folder / store::store_file_name;

private:
    std::unique_ptr<store::Store> store_;
};

}  // namespace cgjob::test
