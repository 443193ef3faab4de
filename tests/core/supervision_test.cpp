#include "cgjob/core/supervision.hpp"

#include <gtest/gtest.h>

namespace cgjob::supervision_test {

using Action = Supervision::Action;

MonoTime at(Duration time) {
    return MonoTime(1000h + time);
}

Supervision supervised(Supervision::Policy policy) {
    return {policy, at(0s)};
}

// It is due then, and not a moment before.
void expect_next(Supervision& job, Action action, Duration time) {
    EXPECT_EQ(job.next_deadline(), at(time));
    EXPECT_EQ(job.advance(at(time - 1us)), Action::none);
    EXPECT_EQ(job.advance(at(time)), action);
}

TEST(Supervision, LeavesAJobWithoutATimeoutAlone) {
    auto job = supervised({.grace = 10s});
    EXPECT_EQ(job.next_deadline(), std::nullopt);
    EXPECT_EQ(job.advance(at(9000h)), Action::none);
    EXPECT_EQ(job.cause(), StopCause::none);
}

TEST(Supervision, SignalsAtTheTimeoutAndKillsAfterTheGrace) {
    auto job = supervised({.timeout = 60s, .grace = 10s});
    expect_next(job, Action::signal, 60s);
    EXPECT_EQ(job.cause(), StopCause::timeout);
    EXPECT_FALSE(job.escalated());
    expect_next(job, Action::kill, 70s);
    EXPECT_TRUE(job.escalated());
}

TEST(Supervision, CountsTheGraceFromTheSignalEvenIfThatWasLate) {
    auto job = supervised({.timeout = 60s, .grace = 10s});
    EXPECT_EQ(job.advance(at(100s)), Action::signal);
    expect_next(job, Action::kill, 110s);
}

TEST(Supervision, DoesNotCountTimeHeld) {
    auto job = supervised({.timeout = 60s});
    job.set_held(Supervision::Hold::full_disk, true, at(10s));
    job.set_held(Supervision::Hold::full_disk, true, at(20s));
    EXPECT_EQ(job.next_deadline(), std::nullopt);
    EXPECT_EQ(job.advance(at(100s)), Action::none);
    job.set_held(Supervision::Hold::full_disk, false, at(110s));
    job.set_held(Supervision::Hold::full_disk, false, at(115s));
    job.set_held(Supervision::Hold::full_disk, true, at(120s));
    job.set_held(Supervision::Hold::full_disk, false, at(125s));
    expect_next(job, Action::signal, 165s);
}

TEST(Supervision, CountsAgainOnlyWhenNeitherAPauseNorTheDiskHoldsIt) {
    auto job = supervised({.timeout = 60s});
    job.set_held(Supervision::Hold::full_disk, true, at(10s));
    job.set_held(Supervision::Hold::paused, true, at(20s));
    job.set_held(Supervision::Hold::full_disk, false, at(30s));
    EXPECT_EQ(job.next_deadline(), std::nullopt);
    job.set_held(Supervision::Hold::paused, false, at(40s));
    job.set_timeout(100s);
    expect_next(job, Action::signal, 130s);
}

TEST(Supervision, DoesNotLetAHoldUndoATimeoutThatHadPassed) {
    auto job = supervised({.timeout = 60s});
    job.set_held(Supervision::Hold::full_disk, true, at(61s));
    EXPECT_EQ(job.advance(at(61s)), Action::signal);
}

TEST(Supervision, StopsAHeldJobOnRequest) {
    auto job = supervised({.timeout = 60s, .grace = 10s});
    job.set_held(Supervision::Hold::full_disk, true, at(1s));
    job.request_stop(StopCause::cancel, false);
    EXPECT_EQ(job.advance(at(2s)), Action::signal);
    expect_next(job, Action::kill, 12s);
}

TEST(Supervision, KillsAtOnceWhenAskedToSkipTheGrace) {
    auto job = supervised({.grace = 10s});
    job.request_stop(StopCause::cancel, true);
    job.request_stop(StopCause::cancel, false);
    EXPECT_EQ(job.advance(at(1s)), Action::kill);
}

TEST(Supervision, KeepsTheFirstCauseAndItsGraceButCanBeHastened) {
    auto job = supervised({.timeout = 60s, .grace = 10s});
    expect_next(job, Action::signal, 60s);
    job.request_stop(StopCause::cancel, false);
    EXPECT_EQ(job.advance(at(61s)), Action::none);
    EXPECT_EQ(job.next_deadline(), at(70s));
    job.request_stop(StopCause::cancel, true);
    EXPECT_EQ(job.advance(at(62s)), Action::kill);
    EXPECT_EQ(job.cause(), StopCause::timeout);
}

TEST(Supervision, BlamesTheEarliestOfSeveralDeadlinesThatHavePassed) {
    const auto cause_of = [](Duration timeout, Duration runner_stop, Duration exit) {
        auto job = supervised({.timeout = timeout});
        job.limit({.interrupt_at = at(runner_stop)});
        job.main_exited(at(exit));
        EXPECT_EQ(job.advance(at(1h)), Action::signal);
        return job.cause();
    };
    EXPECT_EQ(cause_of(10s, 20s, 30s), StopCause::timeout);
    EXPECT_EQ(cause_of(20s, 10s, 30s), StopCause::runner_stop);
    EXPECT_EQ(cause_of(20s, 30s, 10s), StopCause::leftovers);
}

TEST(Supervision, ClampsTheGraceToTheDeadlineOfAStop) {
    auto job = supervised({.grace = 1h});
    job.limit({.interrupt_at = at(30s), .kill_at = at(40s)});
    job.limit({.interrupt_at = at(90s), .kill_at = at(100s)});
    job.limit({});
    expect_next(job, Action::signal, 30s);
    EXPECT_EQ(job.cause(), StopCause::runner_stop);
    expect_next(job, Action::kill, 40s);
}

TEST(Supervision, ClampsAGraceThatBeganBeforeTheStop) {
    auto job = supervised({.timeout = 1s, .grace = 1h});
    expect_next(job, Action::signal, 1s);
    job.limit({.interrupt_at = at(30s), .kill_at = at(40s)});
    expect_next(job, Action::kill, 40s);
}

TEST(Supervision, DoesNotStretchAShortGraceToTheDeadlineOfAStop) {
    auto job = supervised({.grace = 1s});
    job.limit({.interrupt_at = at(30s), .kill_at = at(40s)});
    expect_next(job, Action::signal, 30s);
    expect_next(job, Action::kill, 31s);
}

TEST(Supervision, GivesLeftoversTwoSeconds) {
    for (const auto policy : {LeftoverPolicy::fail, LeftoverPolicy::kill}) {
        auto job = supervised({.grace = 10s, .leftovers = policy});
        job.main_exited(at(5s));
        expect_next(job, Action::signal, 7s);
        EXPECT_EQ(job.cause(), StopCause::leftovers);
    }
}

TEST(Supervision, WaitsForLeftoversIfAskedButOnlyUntilTheTimeout) {
    auto job = supervised({.timeout = 60s, .leftovers = LeftoverPolicy::wait});
    job.main_exited(at(5s));
    expect_next(job, Action::signal, 60s);
    EXPECT_EQ(job.cause(), StopCause::timeout);
}

TEST(Supervision, KillsAgainEverMoreSlowlyWhileAProcessOutlastsKill) {
    auto job = supervised({});
    job.request_stop(StopCause::cancel, true);
    ASSERT_EQ(job.advance(at(0s)), Action::kill);
    std::vector<Duration> pauses;
    for (Duration time = 0s; pauses.size() < 100; time += pauses.back()) {
        pauses.push_back(job.next_deadline().value_or(at(time)) - at(time));
        expect_next(job, Action::kill, time + pauses.back());
    }
    EXPECT_TRUE(std::is_sorted(pauses.begin(), pauses.end()));
    EXPECT_LE(pauses.front(), 100ms);
    EXPECT_GE(pauses.back(), 1s);
    EXPECT_LE(pauses.back(), 10s);
}

}  // namespace cgjob::supervision_test
