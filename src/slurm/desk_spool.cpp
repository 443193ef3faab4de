#include <algorithm>

#include "cgjob/slurm/desk.hpp"

namespace cgjob::slurm {
namespace {

// These bound the memory that one request takes.
constexpr std::size_t spec_bytes_a_request = 1 << 20;
constexpr std::size_t most_specs_a_request = 100;
constexpr std::uint64_t output_bytes_a_look = 1 << 20;

// A look costs the controller nothing, so it comes more often than a listing.
constexpr int looks_a_poll = 15;
constexpr Duration longest_look_pause = 10s;
// NFS refuses for as long as a node has a file open.
constexpr int most_removals = 5;

// Rounded, so that all the tasks share one look.
MonoTime next_look_time(Duration poll_interval, MonoTime now) {
    const Duration pause = std::clamp<Duration>(poll_interval / looks_a_poll, 50ms, longest_look_pause);
    return now - now.time_since_epoch() % pause + pause;
}

}  // namespace

std::optional<Request> Desk::next_visit(const Lane& spool, bool room, MonoTime now) {
    for (auto& [token, array] : arrays_) {
        if (array.stored.shape.spool != spool || now < array.spool_pause_ends) continue;
        if (array.tasks.empty() && !array.in_slurm) return request::Remove{spool, token};
        if (!array.to_discard.empty())
            return request::Discard{spool, token, std::exchange(array.to_discard, {})};
        if (!array.tasks.empty() && array.phase == Phase::unwritten) return next_specs(array);
    }
    return next_look(spool, room, now);
}

request::Prepare Desk::next_specs(const Array& array) {
    const JobArray& stored = array.stored;
    request::Prepare prepare{stored.shape.spool, stored.shape.spool.starts_with(home_ + "/"), stored.token};
    prepare.spool_in_use = std::any_of(arrays_.begin(), arrays_.end(), [&](const auto& entry) {
        const JobArray& other = entry.second.stored;
        return other.shape.spool == prepare.spool && other.slurm_id && !other.attempts.empty();
    });
    std::size_t bytes = 0;
    for (auto next = stored.attempts.lower_bound(array.next_to_write);
         next != stored.attempts.end() && bytes < spec_bytes_a_request &&
         prepare.specs.size() < most_specs_a_request;
         ++next) {
        prepare.specs.push_back({next->first, sources_.launch_for(next->second)});
        bytes += prepare.specs.back().launch.argv.size() + prepare.specs.back().launch.environment.size();
    }
    return prepare;
}

// Those that have waited longest go first, so that a job with much output starves no other.
std::optional<request::Look> Desk::next_look(const Lane& spool, bool room, MonoTime now) {
    std::vector<std::tuple<MonoTime, Array*, std::uint32_t>> due;
    for (auto& [token, array] : arrays_) {
        if (array.stored.shape.spool != spool || !array.stored.slurm_id) continue;
        for (const auto& [index, task] : array.tasks) {
            if (task.look_at <= now) due.emplace_back(task.look_at, &array, index);
        }
    }
    if (due.empty()) return std::nullopt;
    std::stable_sort(due.begin(), due.end(), [](const auto& one, const auto& other) {
        return std::get<0>(one) < std::get<0>(other);
    });
    due.resize(std::min(due.size(), most_looked_at));
    request::Look look{spool, room ? output_bytes_a_look : 0};
    for (const auto& [since, array, index] : due) {
        Task& task = array->tasks.at(index);
        look.items.push_back({array->stored.token, index, task.copied, task.over || task.stop, task.over,
                              std::exchange(task.stop_unsent, false) ? task.stop : std::nullopt,
                              std::exchange(task.signals, {})});
        // A shim that Slurm has lost track of must not run on beside a rerun.
        if (task.over) look.items.back().stop = {array->stored.attempts.at(index), StopCause::cluster, true};
        task.look_at = next_look_time(array->stored.shape.poll_interval, now);
    }
    return look;
}

void Desk::visited(const request::Prepare& prepare, const Answer& answer, Now now, Steps& steps) {
    Array& array = arrays_.at(prepare.token);
    array.trouble.clear();
    if (answer.outcome == Answer::Outcome::done) {
        if (!prepare.specs.empty()) array.next_to_write = prepare.specs.back().index + 1;
        if (array.tasks.lower_bound(array.next_to_write) == array.tasks.end()) array.phase = Phase::written;
    } else if (answer.outcome == Answer::Outcome::failed_for_now) {
        array.trouble = one_line(answer.text);
        array.spool_pause_ends = next_look_time(array.stored.shape.poll_interval, now.mono);
    } else {
        refuse(array, answer.text, now.wall, steps);
    }
}

void Desk::visited(const request::Remove& remove, const Answer& answer, Now now, Steps& steps) {
    Array& array = arrays_.at(remove.token);
    if (answer.outcome != Answer::Outcome::done && ++array.failed_removals < most_removals) {
        array.spool_pause_ends = now.mono + array.stored.shape.poll_interval;
        return;
    }
    arrays_.erase(remove.token);
    steps.records.emplace_back(record::Dropped{remove.token});
}

// What can never be freed goes with the folder.
void Desk::visited(const request::Discard& discard, const Answer& answer, Now now, Steps&) {
    if (answer.outcome != Answer::Outcome::failed_for_now) return;
    Array& array = arrays_.at(discard.token);
    array.to_discard = discard.indices;
    array.spool_pause_ends = next_look_time(array.stored.shape.poll_interval, now.mono);
}

void Desk::visited(const request::Look& look, Answer& answer, Now now, Steps& steps) {
    if (answer.outcome != Answer::Outcome::done || answer.sightings.size() != look.items.size())
        answer.sightings.assign(look.items.size(),
                                {.trouble = "no news from the spool: " + one_line(answer.text)});
    std::uint64_t allowed = look.most_output;
    for (std::size_t at = 0; at < look.items.size(); ++at) {
        const auto& item = look.items[at];
        Sighting& seen = answer.sightings[at];
        seen.output.resize(std::min(seen.output.size(), allowed));
        allowed -= seen.output.size();
        const auto array = arrays_.find(item.token);
        if (array != arrays_.end() && array->second.tasks.contains(item.index))
            sighted(array->second, item, std::move(seen), look.most_output > 0, now, steps);
    }
}

void Desk::sighted(Array& array, const request::Look::Item& item, Sighting seen, bool room, Now now,
                   Steps& steps) {
    Task& task = array.tasks.at(item.index);
    task.trouble = one_line(seen.trouble);
    if (!task.trouble.empty()) {
        task.stop_unsent = task.stop.has_value();
        task.signals.insert(task.signals.begin(), item.signals.begin(), item.signals.end());
        return;
    }
    relay(array.stored.attempts.at(item.index), task, seen, now.wall, steps);
    const News& news = seen.news;
    if (item.stop && !task.over && (seen.sealed || seen.missing))
        array.to_cancel.insert(array.job_id(item.index));
    if ((item.stop || !item.signals.empty()) && !seen.sealed && !seen.missing && !news.ending && !task.over)
        array.to_ring.insert(array.job_id(item.index));

    const bool output_left = task.copied < seen.output_size;
    if (output_left && room) task.look_at = std::min(task.look_at, now.mono);
    if (output_left && !room) task.trouble = "its output waits in the spool until the runner may store more";
    // Only a look that began after Slurm's last word is sure to see all that the shim left.
    const bool settled = item.final || seen.sealed || (news.ending && !news.in_doubt);
    if (!settled || (output_left && (room || !task.stop))) return;
    if (seen.output_size > 0) array.to_discard.push_back(item.index);
    Ending ending =
        ending_from({std::move(seen), item.final ? task.state : "", task.stop.has_value()}, now.wall);
    if (output_left) ending.output_failure = "the runner had no room for it";
    conclude(array, item.index, ending, steps);
}

void Desk::relay(AttemptId id, Task& task, Sighting& seen, WallTime now, Steps& steps) {
    const News& news = seen.news;
    place(id, task, news.node, steps);
    if (news.started_at && !std::exchange(task.started, true)) {
        task.reason.clear();
        steps.records.emplace_back(report::Started{id, plausible(*news.started_at, now)});
    }
    if (task.started && news.signalled_at && !std::exchange(task.signalled, true))
        steps.records.emplace_back(report::Signalled{id, plausible(*news.signalled_at, now)});
    if (seen.output.empty()) return;
    const std::uint64_t offset = std::exchange(task.copied, task.copied + seen.output.size());
    steps.records.emplace_back(record::Output{id, offset, std::move(seen.output)});
}

void Desk::place(AttemptId id, Task& task, std::string_view node, Steps& steps) {
    if (node.empty() || !task.node.empty()) return;
    task.node = one_line(node);
    if (!task.node.empty()) steps.records.emplace_back(record::Placed{id, task.node});
}

}  // namespace cgjob::slurm
