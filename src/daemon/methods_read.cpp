#include <algorithm>

#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/daemon/job_view.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/daemon/output_files.hpp"

namespace cgjob::daemon {
namespace {

constexpr std::uint32_t most_jobs_a_page = 1000;
constexpr std::uint32_t most_events_a_page = 10'000;
// With one more job of the largest size, still below the system bus's 32 MiB a message.
constexpr std::size_t most_bytes_a_page = 4 << 20;
// What is not sent, such as options and others' commands, still takes time to read.
constexpr std::size_t most_bytes_read_a_page = 32 << 20;

// 0 asks for the most.
std::uint32_t page_limit(std::uint32_t asked, std::uint32_t most) {
    return asked == 0 ? most : std::min(asked, most);
}

// Returns how many of them fit.
std::size_t write_page(Call& call, std::span<const JobId> ids) {
    std::size_t written = 0;
    call.reply.write_container('a', "a{sv}", [&] {
        for (std::size_t bytes = 0, read = 0;
             written < ids.size() && bytes < most_bytes_a_page && read < most_bytes_read_a_page; ++written) {
            JobRecord job = view_job(call.engine, ids[written]).value();
            read += job.stored_bytes;
            job = as_seen_by(call.caller, std::move(job));
            for (const auto& word : job.argv.words) bytes += word.size() + 8;
            bytes += job.cwd.bytes.size();
            call.reply.write(job);
        }
    });
    return written;
}

void get_job(Call& call) {
    const auto id = call.request.read<JobId>();
    const auto job = view_job(call.engine, id);
    if (!job) store::no_such_job(id);
    call.reply.write(as_seen_by(call.caller, *job));
}

void get_attempt(Call& call) {
    const auto [id, attempt] = call.request.read_all<JobId, std::uint32_t>();
    auto job = view_job(call.engine, id, attempt);
    if (job && !job->result) job = view_job(call.engine, id);
    if (!job) store::no_such_job(id);
    if (attempt == 0 || job->attempt != attempt)
        fail(Errc::invalid_argument, "job {} has no attempt {}; it has had {}", id, attempt, job->attempt);
    call.reply.write(as_seen_by(call.caller, *job));
}

void get_options(Call& call) {
    const auto id = call.request.read<JobId>();
    store::require_job(call.database(), id);
    call.require(Right::own, id);
    OptionTexts options;
    if (store::has_options(call.database(), id)) options = call.engine.store().spec_of(id)->spec.options;
    options.erase("env");
    options.erase(on_cluster_option);
    call.reply.write(options);
}

void list_jobs(Call& call) {
    const Selector selector = read_selector(call, Right::use);
    const auto after = call.request.read<JobId>();
    const std::uint32_t limit = page_limit(call.request.read<std::uint32_t>(), most_jobs_a_page);
    if (after == JobId{}) store::require_named_jobs(call.database(), selector);
    std::vector<JobId> ids;
    store::select_jobs(call.database(), selector, after, [&](const store::JobSummary& job) {
        ids.push_back(job.id);
        return ids.size() <= limit;
    });
    const std::size_t written =
        write_page(call, std::span(ids).first(std::min<std::size_t>(ids.size(), limit)));
    call.reply.write(written < ids.size() ? ids[written - 1] : JobId{}, call.engine.store().events().last());
}

void overview(Call& call) {
    write_page(call, store::overview_jobs(call.database(),
                                          std::min(call.request.read<std::uint32_t>(), most_jobs_a_page)));
    call.reply.write(runner_totals(call.engine), call.engine.store().events().last());
}

void extend(std::vector<IdRange>& ranges, JobId id) {
    if (!ranges.empty() && ranges.back().last + 1 == id) {
        ranges.back().last = id;
    } else {
        ranges.push_back({id, id});
    }
}

void watch_jobs(Call& call) {
    const Selector selector = read_selector(call);
    store::require_named_jobs(call.database(), selector);
    std::vector<IdRange> selected;
    std::vector<IdRange> unfinished;
    Totals totals = empty_totals();
    store::select_jobs(call.database(), selector, {}, [&](const store::JobSummary& job) {
        extend(selected, job.id);
        if (job.state != JobState::finished) extend(unfinished, job.id);
        ++totals.find(name_of(job.state))->second;
        if (job.result) ++totals.find(name_of(*job.result))->second;
        return true;
    });
    call.watch(selected);
    call.reply.write(selected, unfinished, totals, call.engine.store().events().last());
}

void open_one_output(Call& call) {
    const auto [job, attempt] = call.request.read_all<JobId, std::uint32_t>();
    call.require(Right::own, job);
    const auto output = store::read_output(call.database(), {job, attempt});
    call.reply.write(open_output(call.engine.output_directory(), output), output.complete);
}

void open_outputs(Call& call) {
    store::StoredOutput joined;
    std::uint32_t covered = 0;
    for (const JobId job : call.request.read<std::vector<JobId>>()) {
        call.require(Right::own, job);
        auto output = store::read_output(call.database(), {job});
        // It may have been retried since its end was told.
        if (!output.complete) {
            const std::uint32_t last = output.attempt.number;
            output = last > 1 ? store::read_output(call.database(), {job, last - 1}) : store::StoredOutput{};
        }
        if (covered > 0 && (output.in_file || joined.in_file || joined.frames.size() > most_bytes_a_page))
            break;
        if (covered++ == 0) {
            joined = std::move(output);
        } else {
            joined.frames += output.frames;
        }
    }
    if (covered == 0) fail(Errc::invalid_argument, "no job is named");
    call.reply.write(open_output(call.engine.output_directory(), joined), covered);
}

void get_events(Call& call) {
    const auto [since, limit] = call.request.read_all<std::uint64_t, std::uint32_t>();
    auto events = call.engine.store().events().after(since, page_limit(limit, most_events_a_page));
    for (JobEvent& event : events) {
        if (!event.text.empty() &&
            !authorize(call.caller, Right::own, store::owner_of(call.database(), event.job)))
            event.text.clear();
    }
    call.reply.write(events);
}

constexpr Method read_method_rows[] = {
    {"Get", "t", "a{sv}", "id\0job\0", Right::use, get_job},
    {"GetAttempt", "tu", "a{sv}", "id\0attempt\0job\0", Right::use, get_attempt},
    {"GetOptions", "t", "a{sv}", "id\0options\0", Right::use, get_options},
    {"List", "a{sv}tu", "aa{sv}tt", "selector\0after\0limit\0jobs\0next\0cursor\0", Right::use, list_jobs},
    {"Overview", "u", "aa{sv}a{st}t", "limit\0jobs\0totals\0cursor\0", Right::use, overview},
    {"Watch", "a{sv}", "a(tt)a(tt)a{st}t", "selector\0selected\0unfinished\0totals\0cursor\0", Right::use,
     watch_jobs},
    {"Unwatch", "", "", "", Right::use, [](Call& call) { call.watches.remove(call.request.sender()); }},
    {"OpenOutput", "tu", "hb", "id\0attempt\0output\0complete\0", Right::use, open_one_output},
    {"OpenOutputs", "at", "hu", "ids\0output\0covered\0", Right::use, open_outputs},
    {"GetEvents", "tu", "a(tttussss)", "since\0limit\0events\0", Right::use, get_events},
};

}  // namespace

std::span<const Method> read_methods() {
    return read_method_rows;
}

}  // namespace cgjob::daemon
