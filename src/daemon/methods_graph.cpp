#include <set>

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/core/graph.hpp"
#include "cgjob/core/job_values.hpp"
#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/submit_options.hpp"

namespace cgjob::daemon {
namespace {

struct GraphJob {
    std::string name;
    std::vector<std::string> argv;
    OptionTexts options;
};

// Says which job a refusal is about, unless it is about the runner.
void on_behalf_of(const std::string& name, const std::function<void()>& work) {
    try {
        work();
    } catch (const store::StorageFailure&) {
        throw;
    } catch (const Failure& failure) {
        const Errc code = failure.code();
        if (code == Errc::stopping || code == Errc::disk_full || code == Errc::storage ||
            code == Errc::unavailable)
            throw;
        throw Failure(about_graph_job(name, failure.error()));
    }
}

std::vector<GraphJob> read_graph_jobs(sys::Message& message) {
    std::vector<GraphJob> jobs;
    message.read_container('a', [&] {
        while (!message.at_end()) {
            must(capacity::check(jobs.size() + 1, capacity::graph_jobs, "jobs in a graph"));
            message.read_container('r', [&] {
                GraphJob& job =
                    jobs.emplace_back(GraphJob{message.read<std::string>(), api::read_byte_words(message)});
                on_behalf_of(job.name, [&] {
                    must(check_command(job.argv));
                    job.options = api::read_options(message, job_options());
                    if (!job.options.contains("name"))
                        must(add_option(job_options(), job.options, "name", job.name));
                });
            });
        }
    });
    return jobs;
}

std::vector<std::size_t> order_of(const std::vector<GraphJob>& jobs, const OptionTexts& common) {
    std::vector<GraphNode> nodes;
    nodes.reserve(jobs.size());
    for (const GraphJob& job : jobs) {
        JobReferences references;
        for (const char* option : {"after-ok", "after-end"}) {
            const OptionTexts& from = job.options.contains(option) ? job.options : common;
            if (const auto words = from.find(option); words != from.end()) {
                for (const auto& word : words->second) must(add_references(references, word));
            }
        }
        nodes.push_back({job.name, std::move(references.names)});
    }
    return must(dependency_order(nodes));
}

store::Submission plan_graph(Call& call, const std::vector<GraphJob>& jobs, const SubmitOptions& options) {
    Intake intake(call.engine, call.caller);
    must(capacity::check(jobs.size() * size_of(options.texts), capacity::graph_option_bytes,
                         "bytes for a graph's jobs times their common options and environment"));
    store::Submission submission = intake.new_submission(true, options.token);
    submission.graph_ids.resize(jobs.size());
    std::set<std::string> keys;
    for (const std::size_t index : order_of(jobs, options.texts)) {
        const GraphJob& job = jobs[index];
        on_behalf_of(job.name, [&] {
            store::JobGroup group = intake.prepare_new(overlay_options(options.texts, job.options));
            group.commands = [&job](const auto& add) { add(job.argv); };
            if (!group.options.key.empty() && !keys.insert(group.options.key).second) {
                fail(Errc::key_conflict, "another job of the graph has the key \"{:.80}\"; give each its own",
                     group.options.key);
            }
            const auto keyed = intake.match_key(group, job.argv);
            submission.graph_ids[index] =
                keyed ? keyed->first : call.engine.store().next_job() + submission.groups.size();
            intake.name_job(job.name, submission.graph_ids[index]);
            if (keyed) return;
            intake.admit(group.options);
            submission.groups.push_back(std::move(group));
        });
    }
    // The store checks the bytes too, but a dry run does not get there.
    must(submission.allowance.check(submission.groups.size(), 0));
    return submission;
}

}  // namespace

void submit_graph(Call& call) {
    const auto jobs = read_graph_jobs(call.request);
    const SubmitOptions options = read_submit_options(call);
    const bool dry_run = call.request.read<bool>();
    if (options.input) fail(Errc::invalid_argument, "{}: is only for a single job", api::stdin_fd_key);
    auto receipt = dry_run ? std::nullopt : earlier_receipt(call, options);
    if (!receipt) {
        store::Submission submission = plan_graph(call, jobs, options);
        receipt = dry_run ? store::Receipt{} : call.engine.submit(std::move(submission));
    }
    if (options.watch) {
        IdSet ids;
        for (const JobId id : receipt->graph_ids) ids.insert(id);
        call.watch(ids.ranges());
    }
    call.reply.write(receipt->batch.value_or(0), receipt->graph_ids);
}

}  // namespace cgjob::daemon
