#include "system/support/fixture.hpp"

// Batches that take many commits to store.
namespace cgjob::test {
namespace {

class LargeBatchTest : public RunnerTest {
protected:
    static constexpr int count = 300'000;

    Process map_in_background(const Words& options = {}) const {
        return cgjob_in_background(Words{"map", "--detach", "--hold"} + options + Words{"--", "true"},
                                   numbered_lines(count));
    }

    // A batch takes all its ids as it begins. Returns the first job that was submitted after that.
    Id await_writing(Bus& bus) const {
        Id id = 0;
        await("the batch to be begun", [&] {
            return (id = bus.submit({"true"}, {{"hold", "true"}}).at(0)) > count;
        });
        return id;
    }

    static Id queued(Bus& bus) { return bus.call("Overview", "u", 1).at(1).at("queued"); }
};

CGJOB_SUITE_OF(LargeBatch, LargeBatchTest, Instance::system);

TEST_P(LargeBatch, LetsOthersBeServedAndIsSeenOnlyWhole) {
    start();
    Bus bus = connect();
    Process map = map_in_background();
    const Id later = await_writing(bus);

    EXPECT_EQ(bus.call("Get", "t", later - count).error, "NoSuchJob");
    EXPECT_EQ(queued(bus), later - count);

    ASSERT_TRUE(exited(map.wait(), 0));
    EXPECT_EQ(queued(bus), later);
    EXPECT_TRUE(has(show(later - 1), {{"argv", {"true", std::to_string(count)}}, {"reason", "held"}}));
}

TEST_P(LargeBatch, IsStoredOnceThroughACrashHalfWay) {
    start();
    Bus bus = connect();
    Process map = map_in_background({"--key", "k", "--singleton", "s"});
    const Id singles = await_writing(bus) - count;
    crash_daemon();

    const Outcome outcome = map.wait();
    ASSERT_TRUE(exited(outcome, 0));
    EXPECT_EQ(lines_of(outcome.out).size(), count);
    EXPECT_EQ(queued(bus), singles + count);
    const Command rows = command({"sqlite3", state_folder() / "store.db", "SELECT count(*) FROM jobs"});
    EXPECT_TRUE(eventually([&] { return run(rows).out == fmt::format("{}\n", singles + count); }));
}

TEST_P(LargeBatch, IsRefusedWholeByAStop) {
    start();
    Bus bus = connect();
    submit_running(kUntilGo);
    Process map = map_in_background();
    const Id singles = await_writing(bus) - count - 1;
    begin_stop();

    EXPECT_TRUE(refused(map.wait(), "stopping"));
    go();
    await_stopped();
    launch();
    EXPECT_EQ(queued(bus), singles);
}

TEST_P(LargeBatch, GivesNoAnswerAboutItsKeyOrItsSingletonUntilItIsWhole) {
    start();
    Bus bus = connect();
    Process map = map_in_background({"--key", "k", "--singleton", "s"});
    await_writing(bus);

    EXPECT_EQ(bus.submit({"true"}, {{"key", "k"}}).error, "Unavailable");
    EXPECT_EQ(bus.submit({"true"}, {{"singleton", "s"}}).error, "Unavailable");

    ASSERT_TRUE(exited(map.wait(), 0));
    EXPECT_EQ(bus.submit({"true"}, {{"key", "k"}}).error, "KeyConflict");
}

TEST_P(LargeBatch, WaitsItsTurnBehindAnother) {
    start();
    Process one = map_in_background({"--key", "k"});
    Process twin = map_in_background({"--key", "k"});
    const Outcome first = one.wait();

    ASSERT_TRUE(exited(first, 0));
    EXPECT_TRUE(twin.wait().out == first.out);
    Bus bus = connect();
    EXPECT_EQ(queued(bus), count);
}

}  // namespace
}  // namespace cgjob::test
