#include "cgjob/cli/watcher.hpp"

#include <algorithm>

#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr Duration hold_interval = 250ms;
constexpr std::uint64_t most_events_a_call = 1000;

IdSet read_id_set(sys::Message& reply) {
    IdSet ids;
    for (const IdRange range : reply.read<std::vector<IdRange>>()) ids.insert(range);
    return ids;
}

}  // namespace

Watcher::Watcher(Client& client, const OptionTexts& selector) : client_(client) {
    selected_ = watch(selector);
}

Watcher::Watcher(Client& client, IdRange submitted, bool keyed) : client_(client) {
    if (keyed) {
        selected_ = watch(selector_of(std::span(&submitted, 1)));
        return;
    }
    selected_.insert(submitted);
    unfinished_.insert(submitted);
}

IdSet Watcher::watch(const OptionTexts& selector) {
    sys::Message reply = client_.call("Watch", selector);
    IdSet selected = read_id_set(reply);
    unfinished_ = read_id_set(reply);
    for (const auto& [name, count] : reply.read<Totals>()) {
        if (parse_name<Result>(name)) results_[name] += count;
    }
    cursor_ = reply.read<std::uint64_t>();
    return selected;
}

IdSet Watcher::finished() const {
    IdSet ids = selected_;
    for (const IdRange range : unfinished_.ranges()) ids.erase(range);
    return ids;
}

bool Watcher::all_succeeded() const {
    return total_of(results_, name_of(Result::success)) == selected_.size();
}

void Watcher::take(JobEvent event, Progress& progress) {
    cursor_ = event.number;
    if (!unfinished_.contains(event.job)) return;
    if (event.kind == EventKind::finished) {
        unfinished_.take(event.job);
        if (event.result) ++results_[std::string(name_of(*event.result))];
        progress.finished.push_back({event.job, event.job});
    }
    progress.events.push_back(std::move(event));
}

// False where a new watch, which reads every unfinished job, costs less or is the only way.
bool Watcher::fetch_missed(std::uint64_t last, Progress& progress) {
    try {
        for (std::uint64_t missed = 0; (missed = last - cursor_.value_or(0)) > 0;) {
            if (missed > unfinished_.size()) return false;
            const auto limit = static_cast<std::uint32_t>(std::min(missed, most_events_a_call));
            auto events = client_.call("GetEvents", last - missed, limit).read<std::vector<JobEvent>>();
            if (events.empty() || events.front().number != last - missed + 1) return false;
            for (JobEvent& event : events) take(std::move(event), progress);
        }
    } catch (const Failure& failure) {
        if (failure.code() != Errc::events_expired) throw;
    }
    return cursor_ == last;
}

// False at a gap that is left open.
bool Watcher::apply(std::vector<JobEvent> events, bool may_fetch, Progress& progress) {
    if (!cursor_ && !events.empty()) {
        // The signal may have lost its beginning.
        if (events.size() >= api::most_events_a_signal) return false;
        cursor_ = events.front().number - 1;
    }
    for (JobEvent& event : events) {
        if (event.number <= cursor_) continue;
        if (event.number - 1 != cursor_ && !(may_fetch && fetch_missed(event.number - 1, progress)))
            return false;
        take(std::move(event), progress);
    }
    return true;
}

// The output of finished jobs may not have been fetched yet.
void Watcher::renew_watch() {
    try {
        client_.call("Watch", selector_of(selected_.ranges()));
    } catch (const Failure& failure) {
        // Finished jobs were removed while nobody watched them. Their results are counted already.
        if (failure.code() != Errc::no_such_job) throw;
    }
}

void Watcher::hold_on() {
    const MonoTime now = sys::mono_now();
    if (now < next_hold_at_) return;
    next_hold_at_ = now + hold_interval;
    if (client_.take_change_of_daemon()) renew_watch();
}

void Watcher::release() {
    next_hold_at_ = MonoTime::max();
    client_.call_if_there("Unwatch");
}

void Watcher::release_without_waiting() {
    next_hold_at_ = MonoTime::max();
    client_.send_if_there("Unwatch");
}

// Asks only about the unfinished jobs, so that each result is counted once.
void Watcher::catch_up(Progress& progress) {
    IdSet ended = watch(selector_of(unfinished_.ranges()));
    for (const IdRange range : unfinished_.ranges()) ended.erase(range);
    for (const IdRange range : ended.ranges()) progress.finished.push_back(range);
    progress.events_missed = true;
}

Progress Watcher::next(std::optional<MonoTime> until) {
    if (client_.stopped()) {
        fail(Errc::stopping, "the runner was stopped with {} unfinished; the queue goes on at its next start",
             job_count(unfinished_.size()));
    }
    News news = client_.await_news(until);
    Progress progress;
    progress.output_grew =
        std::ranges::any_of(news.output_grew, [&](JobId id) { return selected_.contains(id); });
    const bool whole = apply(std::move(news.events), !news.lost_track, progress);
    // After its stop the daemon gives up its name, which is no reason to look for another.
    const bool lost_track = news.lost_track && !client_.stopped();
    if (done()) return progress;
    if (lost_track && selected_.size() > unfinished_.size()) renew_watch();
    if (lost_track || !whole) catch_up(progress);
    return progress;
}

void Watcher::await_all() {
    while (!done()) next();
}

}  // namespace cgjob::cli
