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
    runner_.step(std::move(event), {mono_now_, now}, effects);
    for (const Change& change : effects.changes) store_.apply(change, now);
    idle_queues.insert(idle_queues.end(), effects.idle_queues.begin(), effects.idle_queues.end());
    for (const Order& order : effects.orders) {
        if (const auto* ordered = std::get_if<order::Start>(&order)) start(ordered->id);
        if (const auto* offer = std::get_if<order::Offer>(&order))
            offers_[runner_.scheduler().room().jobs().find(offer->id.job)->queue].push_back(*offer);
        if (const auto* freeze = std::get_if<order::Freeze>(&order)) to_freeze_.push_back(freeze->id);
        if (std::holds_alternative<order::Recall>(order)) {
            offers_.clear();
            step(report::Recalled{});
        }
    }
}

void Bench::start(AttemptId id) {
    started_.push_back(id.job);
    step(report::Started{id, now});
    if (std::erase(to_freeze_, id) > 0) step(report::Frozen{id, true});
}

void Bench::take_offers() {
    for (auto& [queue, offers] : offers_) {
        const auto is_here = [&name = queue](const auto& attempt) {
            return attempt.second.ticket.queue == name;
        };
        for (; !offers.empty() && std::count_if(runner_.active().begin(), runner_.active().end(), is_here) <
                                      offers.front().slots;
             offers.pop_front()) {
            step(report::Taken{offers.front().id});
            start(offers.front().id);
            ++offers_taken;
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
    if (!hurried) mono_now_ += Relay::patience;
    // A recall is answered at once, and the answer makes another turn.
    for (int turn = 0; turn < 2; ++turn) step(event::TurnEnded{});
    take_offers();
    return std::exchange(started_, {});
}

void Bench::exit(JobId job, int code) {
    const AttemptId id{job, runner_.active().at(job).ticket.attempts};
    step(report::Ended{id, {.exit_code = code, .started_at = now, .exited_at = now, .emptied_at = now}});
    take_offers();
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
