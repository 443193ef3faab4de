#include "cgjob/core/lifecycle.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace cgjob::lifecycle_test {

constexpr MonoTime now(1000h);

StopDeadline deadline_of(const OptionTexts& texts) {
    return deadline_for(must(resolve_options(stop_options(), texts)), now);
}

Lifecycle closed_with(std::initializer_list<StopMode> modes, const StopDeadline& deadline = {}) {
    Lifecycle lifecycle;
    lifecycle.become_ready();
    for (const StopMode mode : modes) lifecycle.close(mode, deadline);
    return lifecycle;
}

TEST(StopDeadline, ByDefaultGivesJobsThirtySecondsAndThenTenOfGrace) {
    EXPECT_EQ(deadline_of({}), (StopDeadline{now + 30s, now + 40s}));
}

TEST(StopDeadline, FollowsTheTimeoutAndGraceThatAreSet) {
    EXPECT_EQ(deadline_of({{"timeout", {"5s"}}, {"grace", {"1s"}}}), (StopDeadline{now + 5s, now + 6s}));
    EXPECT_EQ(deadline_of({{"timeout", {"0"}}}), (StopDeadline{now, now + 10s}));
    EXPECT_EQ(deadline_of({{"timeout", {"infinity"}}}), StopDeadline{});
}

TEST(StopDeadline, OfADrainIsNeverUnlessSet) {
    EXPECT_EQ(deadline_of({{"mode", {"drain"}}}), StopDeadline{});
    EXPECT_EQ(deadline_of({{"mode", {"drain"}}, {"timeout", {"1h"}}}),
              (StopDeadline{now + 1h, now + 1h + 10s}));
}

TEST(StopDeadline, OfAnInterruptIsNowWithTheTimeoutForGrace) {
    EXPECT_EQ(deadline_of({{"mode", {"interrupt"}}}), (StopDeadline{now, now + 30s}));
}

TEST(StopDeadline, AtLogoutEndsEvenADrainBeforeTheUserManagerDoes) {
    const StopDeadline deadline = deadline_of({{"mode", {"drain"}}}).tightened(last_chance(now));
    EXPECT_LT(deadline.kill_at.value_or(MonoTime::max()), now + 120s);
    EXPECT_LT(deadline.interrupt_at.value_or(MonoTime::max()), deadline.kill_at);
}

TEST(Lifecycle, StartsJobsOnlyWhileAcceptingOrDraining) {
    EXPECT_FALSE(Lifecycle().may_start_jobs(now));
    EXPECT_TRUE(closed_with({}).may_start_jobs(now));
    EXPECT_TRUE(closed_with({StopMode::drain}).may_start_jobs(now));
    EXPECT_FALSE(closed_with({StopMode::finish}).may_start_jobs(now));
    EXPECT_FALSE(closed_with({StopMode::interrupt}).may_start_jobs(now));
}

TEST(Lifecycle, EndsADrainAtItsDeadline) {
    const Lifecycle lifecycle = closed_with({StopMode::drain}, {.interrupt_at = now});
    EXPECT_TRUE(lifecycle.may_start_jobs(now - 1us));
    EXPECT_FALSE(lifecycle.may_start_jobs(now));
}

TEST(Lifecycle, BeginsNoDrainBeforeItWasReady) {
    Lifecycle lifecycle;
    lifecycle.close(StopMode::drain, {});
    lifecycle.become_ready();
    EXPECT_EQ(lifecycle.name(), "closing");
    EXPECT_FALSE(lifecycle.may_start_jobs(now));
}

TEST(Lifecycle, KeepsTheStricterOfTwoModes) {
    const std::array laxest_first = {StopMode::drain, StopMode::finish, StopMode::interrupt};
    for (std::size_t one = 0; one < laxest_first.size(); ++one) {
        for (std::size_t other = 0; other < laxest_first.size(); ++other) {
            EXPECT_EQ(closed_with({laxest_first[one], laxest_first[other]}).closing()->mode,
                      laxest_first[std::max(one, other)]);
        }
    }
}

RC_GTEST_PROP(Lifecycle, NeverGoesBackwardsOrPutsOffADeadline, (const std::vector<unsigned>& choices)) {
    const auto rank = [](const Lifecycle& it) {
        return it.stopped() ? 3 : it.closing() ? 2 : it.accepting();
    };
    Lifecycle lifecycle;
    MonoTime soonest = MonoTime::max();
    for (const unsigned choice : choices) {
        const int before = rank(lifecycle);
        if (choice % 16 == 15) {
            lifecycle.become_stopped();
        } else if (choice % 2 == 0) {
            lifecycle.become_ready();
        } else {
            const MonoTime deadline = now + (choice % 101) * 1s;
            soonest = std::min(soonest, deadline);
            lifecycle.close(static_cast<StopMode>(choice % 3), {deadline, deadline});
            RC_ASSERT(rank(lifecycle) >= 2);
        }
        RC_ASSERT(rank(lifecycle) >= before);
        if (const auto* stop = lifecycle.closing())
            RC_ASSERT(stop->deadline == StopDeadline({soonest, soonest}));
    }
}

}  // namespace cgjob::lifecycle_test
