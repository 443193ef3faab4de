#include "store/workload.hpp"

#include "cgjob/store/queries.hpp"
#include "sys/temporary_directory.hpp"

namespace cgjob::workload {
namespace {

// A bench never commits, so one empty store serves them all in turn.
const std::string& empty_store_path() {
    static const test::TemporaryDirectory folder;
    static const std::string path = folder / "store.db";
    return path;
}

}  // namespace

Bench::Bench(Queues queues, Resources resources)
    : queues_(std::move(queues)), resources_(std::move(resources)), store_(empty_store_path()) {
    lifecycle_.become_ready();
    restart();
}

store::Store::Tell Bench::stepper() {
    return [this](Event event) { step(std::move(event)); };
}

void Bench::restart() {
    runner_ = Runner(lifecycle_);
    step(event::QueuesSet{queues_});
    step(event::ResourcesSet{resources_});
    store_.recover(stepper());
    report::Greeting greeting{KeeperId{1}};
    for (const auto& [job, attempt] : runner_.active())
        greeting.attempts.push_back({job, attempt.ticket.attempts});
    step(greeting);
}

void Bench::step(Event event) {
    Effects effects;
    runner_.step(std::move(event), {MonoTime{}, now}, effects);
    for (const Change& change : effects.changes) store_.apply(change, now);
    idle_queues.insert(idle_queues.end(), effects.idle_queues.begin(), effects.idle_queues.end());
    for (const Order& order : effects.orders) {
        if (const auto* start = std::get_if<order::Start>(&order)) {
            started_.push_back(start->id.job);
            step(report::Started{start->id, now});
        }
    }
}

IdRange Bench::submit(const OptionTexts& options, std::uint64_t count, std::optional<Duration> delay) {
    const store::JobGroup group{.spec = {.options = options, .uid = uid},
                                .options = must(resolve_options(job_options(), options)),
                                .not_before = delay ? std::optional(now + *delay) : std::nullopt,
                                .commands = [&](const auto& add) {
                                    for (std::uint64_t made = 0; made < count; ++made)
                                        add(std::array<std::string, 1>{"true"});
                                }};
    return store_.add({.groups = {group}, .is_batch = count > 1}, now, stepper()).ids();
}

std::vector<JobId> Bench::end_turn() {
    step(event::TurnEnded{});
    return std::exchange(started_, {});
}

void Bench::exit(JobId job, int code) {
    const AttemptId id{job, runner_.active().at(job).ticket.attempts};
    step(report::Ended{id, {.exit_code = code, .started_at = now, .exited_at = now, .emptied_at = now}});
}

void Bench::retry(JobId job) {
    IdSet ids;
    ids.insert(job);
    store_.retry(ids, now, stepper());
}

JobRecord Bench::record(JobId job) {
    return store::read_job(store_.database(), job).value();
}

}  // namespace cgjob::workload
