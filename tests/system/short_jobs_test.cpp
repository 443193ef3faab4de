#include <set>

#include "system/support/fixture.hpp"

// A long batch of jobs so short that the keeper starts them by offers.
namespace cgjob::test {
namespace {

class ShortJobsTest : public RunnerTest {
protected:
    static constexpr int slots = 2;
    static constexpr int count = 20'000;

    // Each job notes its id as it starts.
    void begin(const std::string& more_script = {}) {
        allow_rapid_restarts();
        start(slots, "[queues.other]");
        must({"map", "--detach", "--", "sh", "-c", "echo $CGJOB_ID >>starts; " + more_script},
             numbered_lines(count));
        await_more_starts();
    }

    static std::size_t starts() { return lines_of(read_marker("starts")).size(); }

    static void await_more_starts() {
        const std::size_t before = starts();
        await("more jobs to start", [&] { return starts() > before + 60; });
    }

    void await_idle() const {
        await("no job to run",
              [&] { return manager_property("Status").find(" 0 running") != std::string::npos; });
    }

    // Ends the batch, and holds every result to the jobs' own notes. Returns how many were interrupted.
    int count_interrupted() const {
        must({"queue", "pause", "default"});
        await_idle();
        const auto lines = lines_of(read_marker("starts"));
        std::set<std::string> started(lines.begin(), lines.end());
        EXPECT_EQ(started.size(), lines.size()) << "a job started twice";
        int interrupted = 0;
        for (const Json& job : all_jobs({"--state", "finished"})) {
            const bool ran = started.erase(job.at("id").dump()) > 0;
            interrupted += job.at("result") == "interrupted" ? 1 : 0;
            EXPECT_TRUE(job.at("result") == "interrupted" || (job.at("result") == "success" && ran)) << job;
        }
        EXPECT_THAT(started, IsEmpty()) << "these ran, and read as queued";
        return interrupted;
    }

    void kill_everything() {
        empty_cgroup(slice_folder());
        if (standalone()) launch();
        await_accepting();
    }
};

CGJOB_SUITE_OF(ShortJobs, ShortJobsTest, Instance::system, Instance::standalone);

TEST_P(ShortJobs, NeverOutnumberTheSlots) {
    begin("echo + >>marks; echo - >>marks");
    await_more_starts();
    EXPECT_EQ(count_interrupted(), 0);
    int running = 0;
    for (const auto& mark : lines_of(read_marker("marks"))) ASSERT_LE(running += mark == "+" ? 1 : -1, slots);
}

TEST_P(ShortJobs, LoseNothingWithTheDaemon) {
    begin();
    for (int round = 0; round < 5; ++round) {
        crash_daemon();
        await_more_starts();
    }
    EXPECT_EQ(count_interrupted(), 0);
}

TEST_P(ShortJobs, LoseOnlyThoseInASlotWithTheKeeper) {
    begin();
    for (int round = 0; round < 5; ++round) {
        crash_keeper();
        await_more_starts();
    }
    EXPECT_LE(count_interrupted(), 5 * slots);
}

TEST_P(ShortJobs, NeverStartTwiceWhenBothAreLost) {
    begin();
    for (int round = 0; round < 3; ++round) {
        kill_everything();
        await_more_starts();
    }
    EXPECT_LE(count_interrupted(), 3 * (128 + slots));
}

TEST_P(ShortJobs, StayQueuedThroughAStop) {
    begin();
    stop();
    launch();
    EXPECT_EQ(count_interrupted(), 0);
}

TEST_P(ShortJobs, AreAllHeldOrCancelledOnceThatIsAnswered) {
    begin();
    const Id last = count - 100;
    must({"hold", "--state", "queued", fmt::format("1-{}", last)});
    finished(last + 50);
    const Words next = {"--state", "queued", fmt::format("1-{}", starts() + 200)};
    EXPECT_THAT(column(all_jobs(next), "reason"), AllOf(Each("held"), Not(IsEmpty())));
    must({"release", fmt::format("1-{}", last)});
    await_more_starts();

    must({"cancel", "--all"});
    const std::size_t at_the_end = starts();
    EXPECT_TRUE(has(finished(submit("true")), {{"result", "success"}}));
    EXPECT_EQ(starts(), at_the_end);
}

TEST_P(ShortJobs, StandStillOnceAFreezeIsAnswered) {
    begin();
    for (int round = 0; round < 5; ++round) {
        must({"queue", "pause", "--freeze", "default"});
        // A job that is being started has an attempt, though it reads as queued.
        const Words near = {fmt::format("1-{}", starts() + 200)};
        const Json standing = column(all_jobs(near), "attempt");
        must({"run", "--queue", "other", "--rm", "--", "true"});
        EXPECT_EQ(column(all_jobs(near), "attempt"), standing);
        must({"queue", "resume", "default"});
        await_more_starts();
    }
}

TEST_P(ShortJobs, RunEachRetryOnceThroughCrashesOfTheDaemon) {
    constexpr std::size_t jobs = 1'500;
    allow_rapid_restarts();
    start(slots);
    must({"map", "--detach", "--retries", "1", "--", "sh", "-c",
          "echo $CGJOB_ID.$CGJOB_ATTEMPT >>starts; [ $((CGJOB_ID % 5 + CGJOB_ATTEMPT)) != 1 ]"},
         numbered_lines(jobs));
    for (const std::size_t progress : {jobs / 4, jobs / 2, jobs}) {
        await("more jobs to start", [&] { return starts() > progress; });
        crash_daemon();
    }
    await_all_finished();
    const auto lines = lines_of(read_marker("starts"));
    EXPECT_EQ(lines.size(), jobs + jobs / 5);
    EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), lines.size());
    EXPECT_THAT(column(all_jobs(), "result"), Each("success"));
}

TEST_P(ShortJobs, GiveWayAtOnceToAHigherPriority) {
    begin();
    const Id urgent = submit("true", {"--priority", "1"});
    const Json first = all_jobs({"--state", "running,finished", fmt::format("1-{}", count)}).back();
    const Json next = finished(first.at("id").get<Id>() + slots + 1);
    EXPECT_LT(finished(urgent).at("started_at"), next.at("started_at"));
}

}  // namespace
}  // namespace cgjob::test
