#include "core/simulation_keeper.hpp"

#include "cgjob/core/overloaded.hpp"

namespace cgjob::simulation {
namespace {

// Apart from `judge`, which is among the things on trial.
Result true_outcome(StopCause cause, int exit_code) {
    if (cause == StopCause::none) return exit_code == 0 ? Result::success : Result::failure;
    if (cause == StopCause::cancel) return Result::cancelled;
    return cause == StopCause::timeout ? Result::timeout : Result::interrupted;
}

}  // namespace

void FakeKeeper::tell(Event report) {
    old_reports.push_back(report);
    repeat(std::move(report));
}

void FakeKeeper::repeat(Event report) {
    if (connected_) outbox.push_back(std::move(report));
}

void FakeKeeper::connect() {
    connected_ = true;
    closing_.reset();
    report::Greeting greeting{.keeper = id_};
    for (const auto& [id, ended] : results_) greeting.attempts.push_back(id);
    for (const auto& [id, attempt] : attempts_) greeting.attempts.push_back(id);
    repeat(std::move(greeting));
    for (const auto& [id, attempt] : attempts_) {
        if (!attempt.adopted) repeat(report::Started{.id = id});
        if (attempt.cause != StopCause::none) repeat(report::Signalled{.id = id});
    }
    for (const auto& [id, ended] : results_) repeat(ended);
}

void FakeKeeper::disconnect() {
    connected_ = false;
    offers_.clear();
    inbox.clear();
    outbox.clear();
}

void FakeKeeper::start(AttemptId id) {
    if (attempts_.contains(id) || results_.contains(id)) return;
    world_->start(id);
    attempts_[id] = {};
    tell(report::Started{.id = id});
}

void FakeKeeper::take_offers() {
    for (auto& [queue, offers] : offers_) {
        const auto is_here = [&, &name = queue](const auto& attempt) {
            return !attempt.second.adopted && world_->jobs.at(attempt.first.job).queue == name;
        };
        for (; !offers.empty() &&
               std::count_if(attempts_.begin(), attempts_.end(), is_here) < offers.front().slots;
             offers.pop_front()) {
            repeat(report::Taken{offers.front().id});
            start(offers.front().id);
            ++world_->offers_taken;
        }
    }
}

void FakeKeeper::obey(const Order& order) {
    std::visit(
        Overloaded{
            [&](const order::Start& ordered) { start(ordered.id); },
            [&](const order::Offer& offer) {
                offers_[world_->jobs.at(offer.id.job).queue].push_back(offer);
                take_offers();
            },
            [&](const order::Recall&) {
                offers_.clear();
                repeat(report::Recalled{});
            },
            [&](const order::Stop& stop) {
                if (!attempts_.contains(stop.id)) return;
                require(stop.cause == StopCause::cancel && world_->jobs.at(stop.id.job).cancel_asked,
                        "an attempt was stopped unasked", stop.id);
                begin_stop(stop.id, stop.cause);
            },
            [&](const order::Forget& forget) {
                results_.erase(forget.id);
                saved_.erase(forget.id);
            },
            [](const order::DropInput&) {}, [](const order::Adjust&) {},
            [](const order::Freeze& freeze) { require(false, "an attempt was frozen unasked", freeze.id); },
            [](const order::Signal& signal) {
                require(false, "an attempt was signalled unasked", signal.id);
            },
            [&](const order::Close& close) {
                closing_ = closing_.value_or(close.deadline).tightened(close.deadline);
            }},
        order);
}

void FakeKeeper::begin_stop(AttemptId id, StopCause cause) {
    if (is_stopping(id)) return;
    attempts_.at(id).cause = cause;
    tell(report::Signalled{.id = id});
}

void FakeKeeper::end(AttemptId id, int exit_code) {
    const Attempt attempt = attempts_.extract(id).mapped();
    world_->end(id, true_outcome(attempt.cause, exit_code));
    report::Ended ended{.id = id, .ending = {.cause = attempt.cause}};
    if (!attempt.adopted) ended.ending.exit_code = exit_code;
    results_[id] = ended;
    tell(std::move(ended));
    take_offers();
}

void FakeKeeper::pass_time(MonoTime now) {
    if (!closing_ || !closing_->interrupt_at || now < *closing_->interrupt_at) return;
    for (const auto& [id, attempt] : attempts_) begin_stop(id, StopCause::runner_stop);
}

void FakeKeeper::save_results() {
    saved_ = results_;
}

void FakeKeeper::die() {
    disconnect();
    world_->lost_keepers.insert(id_);
    for (const auto& [id, ended] : results_) {
        if (!saved_.contains(id)) world_->runs.at(id).witness_lost = true;
    }
    ++id_.value;
    closing_.reset();
    results_ = saved_;
    for (auto& [id, attempt] : attempts_) attempt = {.cause = StopCause::keeper_lost, .adopted = true};
}

void FakeKeeper::lose_power() {
    for (const auto& [id, attempt] : attempts_) world_->end(id, Result::interrupted);
    attempts_.clear();
    die();
}

}  // namespace cgjob::simulation
