#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/store/queries.hpp"

namespace cgjob::daemon {
namespace {

// Erasing rewrites every page that it frees, into the log first, so on a full disk it goes in small steps.
constexpr std::size_t most_erased_a_call = 10'000;
constexpr std::size_t most_erased_on_full_disk = 16;

std::uint64_t cancel_selected(Call& call, const Selector& selector, CancelRequest request) {
    store::require_named_jobs(call.database(), selector);
    std::vector<JobId> unfinished;
    store::select_jobs(call.database(), selector, {}, [&](const store::JobSummary& job) {
        if (job.state != JobState::finished) unfinished.push_back(job.id);
        return true;
    });
    for (const JobId id : unfinished) call.engine.step(event::Cancel{id, request});
    return unfinished.size();
}

void cancel_job(Call& call) {
    const auto id = call.request.read<JobId>();
    if (id > max_job_id) store::no_such_job(id);
    cancel_selected(call, {.ids = {{id, id}}}, CancelRequest::graceful);
}

void cancel_jobs(Call& call) {
    const Selector selector = read_selector(call.request);
    const bool now = call.request.read<bool>();
    call.reply.write(cancel_selected(call, selector, now ? CancelRequest::now : CancelRequest::graceful));
}

void clean_jobs(Call& call) {
    Engine& engine = call.engine;
    const Selector selector = read_selector(call.request);
    const auto after = call.request.read<JobId>();
    if (after == JobId{}) store::require_named_jobs(call.database(), selector);
    engine.check_disk();
    const std::size_t most = engine.disk_low() ? most_erased_on_full_disk : most_erased_a_call;
    std::vector<JobId> ids;
    store::select_jobs(call.database(), selector, after, [&](const store::JobSummary& job) {
        if (job.state == JobState::finished && !call.watches.covers(job.id)) ids.push_back(job.id);
        return ids.size() < most;
    });
    engine.erase(ids);
    const bool is_last_page = ids.size() < most;
    call.reply.write(std::uint64_t{ids.size()}, is_last_page ? JobId{} : ids.back());
    if (!is_last_page) return;
    // The reply says that the bytes are gone, from the log too.
    if (const auto failure = engine.settle()) throw Failure(*failure);
    engine.store().scrub();
    engine.check_disk();
}

void set_queue(Call& call) {
    const std::string name = must(parse_queue_name(call.request.read<std::string>()));
    OptionTexts options = api::read_options(call.request, queue_options());
    options.merge(call.engine.store().queues()[name]);
    call.engine.store().set_queue(name, options);
    call.engine.apply_config();
}

void reload_config(Call& call) {
    const auto loaded = call.config.reload();
    if (!loaded) fail(Errc::invalid_config, "{}. The config stays as it was", loaded.error().message);
    call.engine.apply_config();
}

void shut_down(Call& call) {
    const auto name = call.request.read<std::string>();
    const auto mode = parse_name<StopMode>(name);
    if (!mode && !name.empty()) throw Failure(about_option("mode", mode.error()));
    call.stopper.request(mode ? std::optional(*mode) : std::nullopt);
}

constexpr Method control_method_rows[] = {
    {"Cancel", "t", "", "id\0", cancel_job},
    {"CancelJobs", "a{sv}b", "t", "selector\0now\0count\0", cancel_jobs},
    {"Clean", "a{sv}t", "tt", "selector\0after\0removed\0next\0", clean_jobs},
    {"SetQueue", "sa{sv}", "", "name\0settings\0", set_queue},
    {"Reload", "", "", "", reload_config},
    {"Shutdown", "s", "", "mode\0", shut_down},
};

}  // namespace

std::span<const Method> control_methods() {
    return control_method_rows;
}

}  // namespace cgjob::daemon
