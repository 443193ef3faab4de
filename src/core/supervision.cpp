#include "cgjob/core/supervision.hpp"

#include <algorithm>

#include "cgjob/core/overloaded.hpp"

namespace cgjob {
namespace {

// A fork can slip past a kill, so it is repeated, ever more slowly for a process that cannot die yet.
constexpr Duration first_kill_pause = 20ms;
constexpr Duration longest_kill_pause = 5s;

bool passed(std::optional<MonoTime> deadline, MonoTime now) {
    return deadline && *deadline <= now;
}

}  // namespace

Supervision::Supervision(Policy policy, MonoTime started) : policy_(policy), clock_start_(started) {}

void Supervision::request_stop(StopCause cause, bool without_grace) {
    if (cause_ == StopCause::none) cause_ = cause;
    without_grace_ = without_grace_ || without_grace;
}

void Supervision::main_exited(MonoTime now) {
    if (policy_.leftovers != LeftoverPolicy::wait) leftovers_at_ = now + leftover_patience;
}

void Supervision::set_held(Hold hold, bool held, MonoTime now) {
    holds_[static_cast<std::size_t>(hold)] = held;
    if (holds_.any() && !held_since_) held_since_ = now;
    if (holds_.none() && held_since_) clock_start_ += now - *std::exchange(held_since_, std::nullopt);
}

std::optional<MonoTime> Supervision::timeout_at() const {
    if (!policy_.timeout) return std::nullopt;
    const MonoTime end = clock_start_ + *policy_.timeout;
    return held_since_ && *held_since_ < end ? std::nullopt : std::optional(end);
}

StopCause Supervision::cause_due(MonoTime now) const {
    const auto first = next_deadline();
    if (!passed(first, now)) return StopCause::none;
    if (first == leftovers_at_) return StopCause::leftovers;
    return first == timeout_at() ? StopCause::timeout : StopCause::runner_stop;
}

Supervision::Action Supervision::kill(MonoTime now, Duration pause) {
    phase_ = Killed{now + pause, pause};
    return Action::kill;
}

Supervision::Action Supervision::advance(MonoTime now) {
    return std::visit(Overloaded{[&](Working) {
                                     if (cause_ == StopCause::none) cause_ = cause_due(now);
                                     if (cause_ == StopCause::none) return Action::none;
                                     if (without_grace_) return kill(now, first_kill_pause);
                                     phase_ = Signalled{now + policy_.grace};
                                     return Action::signal;
                                 },
                                 [&](Signalled) {
                                     const bool due = without_grace_ || passed(next_deadline(), now);
                                     return due ? kill(now, first_kill_pause) : Action::none;
                                 },
                                 [&](Killed killed) {
                                     if (now < killed.again_at) return Action::none;
                                     return kill(now, std::min(2 * killed.pause, longest_kill_pause));
                                 }},
                      phase_);
}

std::optional<MonoTime> Supervision::next_deadline() const {
    return std::visit(
        Overloaded{
            [&](Working) {
                return earliest(earliest(timeout_at(), leftovers_at_), runner_stop_.interrupt_at);
            },
            [&](Signalled phase) { return earliest(std::optional(phase.grace_ends), runner_stop_.kill_at); },
            [](Killed phase) { return std::optional(phase.again_at); }},
        phase_);
}

}  // namespace cgjob
