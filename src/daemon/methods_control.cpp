#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/store/queries.hpp"

namespace cgjob::daemon {
namespace {

void clean_jobs(Call& call) {
    Engine& engine = call.engine;
    const Selector selector = read_selector(call);
    const auto after = call.request.read<JobId>();
    if (after == JobId{}) store::require_named_jobs(call.database(), selector);
    engine.check_disk();
    const std::size_t most = engine.most_erased_at_once();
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
    {"Clean", "a{sv}t", "tt", "selector\0after\0removed\0next\0", Right::use, clean_jobs},
    {"Reload", "", "", "", Right::administer, reload_config},
    {"Shutdown", "s", "", "mode\0", Right::administer, shut_down},
};

}  // namespace

std::span<const Method> control_methods() {
    return control_method_rows;
}

}  // namespace cgjob::daemon
