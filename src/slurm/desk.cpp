#include "cgjob/slurm/desk.hpp"

#include <algorithm>

#include "cgjob/core/overloaded.hpp"

namespace cgjob::slurm {
namespace {

// All their tokens must fit one argument of squeue's.
constexpr std::size_t most_arrays = 2000;
constexpr Duration spool_patience = 10s;
constexpr const char* hung_spool_words = "the spool does not answer";

report::Ended never_ran(AttemptId id, WallTime now) {
    return {.id = id, .ending = {.cause = StopCause::cancel, .emptied_at = now}};
}

}  // namespace

void Desk::add(AttemptId id, ArrayShape shape) {
    if (!places_.contains(id)) unplaced_.emplace(id, std::move(shape));
}

void Desk::recover(JobArray array) {
    Array& known = arrays_[array.token];
    for (const auto& [index, id] : array.attempts) {
        known.tasks[index];
        places_[id] = {array.token, index};
    }
    known.phase = array.slurm_id ? Phase::unseen : Phase::unsure;
    known.in_slurm = true;
    known.stored = std::move(array);
}

Desk::Task* Desk::find_task(AttemptId id) {
    const auto place = places_.find(id);
    return place != places_.end() ? &arrays_.at(place->second.token).tasks.at(place->second.index) : nullptr;
}

void Desk::cancel(const order::Stop& stop, Duration patience, Now now, Steps& steps) {
    if (unplaced_.erase(stop.id) > 0) steps.records.emplace_back(never_ran(stop.id, now.wall));
    Task* task = find_task(stop.id);
    if (task == nullptr) return;
    const auto [token, index] = places_.at(stop.id);
    Array& array = arrays_.at(token);
    // Without an id it is held, if Slurm has it at all, and is cancelled there before the rest is released.
    if (!array.stored.slurm_id) return conclude(array, index, never_ran(stop.id, now.wall).ending, steps);
    task->stop = stop;
    task->stop_unsent = true;
    task->force_at = earliest(task->force_at, std::optional(now.mono + patience));
    task->look_at = {};
}

void Desk::signal(const order::Signal& signal) {
    if (Task* task = find_task(signal.id)) {
        task->signals.push_back(signal);
        task->look_at = {};
    }
}

void Desk::answered(const Lane& lane, Answer answer, Now now, Steps& steps) {
    if (lane == clients_lane) {
        if (const auto call = std::exchange(call_, std::nullopt)) called(*call, answer, now, steps);
    } else if (const auto visit = visits_.extract(lane)) {
        std::visit(Overloaded{[](const request::Run&) {},
                              [&](const auto& request) { visited(request, answer, now, steps); }},
                   visit.mapped().request);
    }
}

void Desk::advance(bool room, Now now, Steps& steps) {
    std::set<Lane> spools;
    for (auto& [token, array] : arrays_) force_cancels(array, now, steps);
    form_arrays(steps);
    if (auto call = call_ ? std::nullopt : next_call(now.mono))
        steps.requests.emplace_back(clients_lane, std::move(*call));
    for (const auto& [token, array] : arrays_) spools.insert(array.stored.shape.spool);
    for (const Lane& spool : spools) {
        auto visit = visits_.contains(spool) ? std::nullopt : next_visit(spool, room, now.mono);
        if (!visit) continue;
        visits_.emplace(spool, Visit{*visit, now.mono});
        steps.requests.emplace_back(spool, std::move(*visit));
    }
}

// What is due already and was not done waits for a busy lane, whose answer will come.
std::optional<MonoTime> Desk::next_due(MonoTime now) const {
    std::optional<MonoTime> due;
    const auto consider = [&](std::optional<MonoTime> at) {
        if (at > now) due = earliest(due, at);
    };
    if (const auto interval = poll_interval(); interval && listed_at_) consider(*listed_at_ + *interval);
    for (const auto& [token, array] : arrays_) {
        consider(array.spool_pause_ends);
        consider(hung_at(array));
        for (const auto& [index, task] : array.tasks) {
            consider(task.look_at);
            consider(task.force_at);
        }
    }
    return due;
}

Desk::Status Desk::status(AttemptId id, MonoTime now) const {
    const auto place = places_.find(id);
    if (place == places_.end()) return {.trouble = slurm_trouble_};
    const Array& array = arrays_.at(place->second.token);
    const Task& task = array.tasks.at(place->second.index);
    Status status{task.reason, task.trouble, array.stored.slurm_id.has_value()};
    if (hung_at(array).value_or(MonoTime::max()) <= now) status.trouble = hung_spool_words;
    for (const std::string* trouble : {&array.trouble, &slurm_trouble_}) {
        if (status.trouble.empty()) status.trouble = *trouble;
    }
    return status;
}

// Only one array of a shape is on its way at a time, so that the attempts behind it gather into the next.
void Desk::form_arrays(Steps& steps) {
    std::vector<const ArrayShape*> under_way;
    for (const auto& [token, array] : arrays_) {
        if (!array.stored.slurm_id && !array.tasks.empty()) under_way.push_back(&array.stored.shape);
    }
    for (auto first = unplaced_.begin(); first != unplaced_.end() && arrays_.size() < most_arrays;) {
        const auto is_same = [&](const ArrayShape* shape) { return *shape == first->second; };
        if (std::any_of(under_way.begin(), under_way.end(), is_same)) {
            ++first;
            continue;
        }
        const AttemptId first_id = first->first;
        const std::string token = sources_.new_token();
        Array& array = arrays_[token];
        array.stored = {.token = token, .uid = uid_, .shape = first->second};
        for (auto next = first; next != unplaced_.end() && array.tasks.size() < largest_array_;) {
            const auto attempt = next++;
            if (attempt->second != array.stored.shape) continue;
            const auto index = static_cast<std::uint32_t>(array.tasks.size());
            array.tasks[index];
            array.stored.attempts[index] = attempt->first;
            places_[attempt->first] = {token, index};
            unplaced_.erase(attempt);
        }
        array.stored.single = array.tasks.size() == 1;
        steps.records.emplace_back(record::Formed{array.stored});
        under_way.push_back(&array.stored.shape);
        first = unplaced_.upper_bound(first_id);
    }
}

void Desk::conclude(Array& array, std::uint32_t index, const Ending& ending, Steps& steps) {
    const AttemptId id = array.stored.attempts.at(index);
    steps.records.emplace_back(report::Ended{.id = id, .ending = ending});
    array.stored.attempts.erase(index);
    array.tasks.erase(index);
    places_.erase(id);
}

void Desk::refuse(Array& array, std::string_view why, WallTime now, Steps& steps) {
    const Ending ending{.exit_code = 126, .spawn_failure = one_line(why), .emptied_at = now};
    while (!array.tasks.empty()) conclude(array, array.tasks.begin()->first, ending, steps);
}

void Desk::disband(Array& array) {
    largest_array_ = (array.tasks.size() + 1) / 2;
    for (const auto& [index, id] : std::exchange(array.stored.attempts, {})) {
        places_.erase(id);
        unplaced_.emplace(id, array.stored.shape);
    }
    array.tasks.clear();
}

std::optional<MonoTime> Desk::hung_at(const Array& array) const {
    const auto visit = visits_.find(array.stored.shape.spool);
    return visit != visits_.end() ? std::optional(visit->second.began + spool_patience) : std::nullopt;
}

// A spool that hangs or is gone must not keep a job from being cancelled.
void Desk::force_cancels(Array& array, Now now, Steps& steps) {
    const bool hangs = hung_at(array).value_or(MonoTime::max()) <= now.mono;
    for (auto next = array.tasks.begin(); next != array.tasks.end();) {
        const auto& [index, task] = *next++;
        const bool spool_fails = !task.trouble.empty() || hangs;
        if (!task.over || !task.force_at || now.mono < *task.force_at || !spool_fails) continue;
        Ending ending{.cause = StopCause::cancel, .emptied_at = now.wall};
        ending.output_failure = task.trouble.empty() ? hung_spool_words : task.trouble;
        conclude(array, std::uint32_t{index}, ending, steps);
    }
}

}  // namespace cgjob::slurm
