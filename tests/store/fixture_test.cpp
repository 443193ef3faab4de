#include <csignal>

#include "cgjob/core/packed.hpp"
#include "store/store_test_base.hpp"

// What tests/fixtures/make-store did, which every later release must still read.
namespace cgjob::store::fixture_test {

using namespace std::string_literals;

class FirstVersionStore : public test::StoreTest {
protected:
    FirstVersionStore() { std::filesystem::copy_file(CGJOB_SOURCE_DIR "/tests/fixtures/store-v1.db", path); }
};

TEST_F(FirstVersionStore, HasEveryJobWithItsOutcome) {
    struct Row {
        Words argv;
        std::string_view outcome;
        std::optional<int> exit_code;
        int signal = 0;
    };
    const Words sleep = {"sleep", "600"};
    const std::vector<Row> rows = {{{"sh", "-c", "echo out; echo err >&2"}, "success", 0},
                                   {{"sh", "-c", "exit 3"}, "failure", 3},
                                   {{"sh", "-c", "kill -USR1 $$"}, "signal", {}, SIGUSR1},
                                   {sleep, "timeout", {}, SIGTERM},
                                   {{"/no/such/program"}, "spawn-failed", 127},
                                   {{"sleep 600 &"}, "leftovers", 0},
                                   {{"true", "caf\xe9", "", "two\nlines"}, "success", 0},
                                   {{"echo", "a"}, "success", 0},
                                   {{"echo", "b"}, "success", 0},
                                   {{"echo", "c"}, "success", 0},
                                   {sleep, "cancelled", {}, SIGTERM},
                                   {{"true"}, "cancelled"},
                                   {sleep, "running"},
                                   {{"echo", "later"}, "queued"},
                                   {{"echo", "last"}, "queued"},
                                   {sleep, "stopping"}};
    ASSERT_EQ(selected().size(), rows.size());
    std::uint64_t id = 0;
    for (const Row& row : rows) {
        const JobRecord found = job(++id);
        SCOPED_TRACE(id);
        EXPECT_EQ(found.argv.words, row.argv);
        EXPECT_EQ(found.result ? name_of(*found.result) : name_of(found.state), row.outcome);
        EXPECT_EQ(found.exit_code, row.exit_code);
        EXPECT_EQ(found.signal.value_or(SignalNumber{}).value, row.signal);
        EXPECT_EQ(found.cwd.bytes, "/srv");
        EXPECT_EQ(found.uid, 0U);
        EXPECT_EQ(found.attempt, found.queue == "parked" ? 0U : 1U);
    }
    EXPECT_NE(job(5).detail.value_or("").find("/no/such/program"), std::string::npos);
    EXPECT_EQ(job(6).leftovers, 1U);
}

TEST_F(FirstVersionStore, HasItsNamesBatchesAndQueues) {
    EXPECT_EQ(selected({{"name", {"greeting"}}}), Ids{1});
    EXPECT_EQ(selected({{"name", {"letters"}}, {"batch", {"1"}}}), (Ids{8, 9, 10}));
    EXPECT_EQ(selected({{"queue", {"parked"}}}), (Ids{12, 14, 15}));
    EXPECT_EQ(store().queues(),
              (QueueTexts{{"default", {{"slots", {"4"}}}}, {"parked", {{"slots", {"0"}}}}}));
}

TEST_F(FirstVersionStore, HasItsOutput) {
    EXPECT_EQ(output(1).frames, "\1\4\0\0out\n\2\4\0\0err\n"s);
    EXPECT_EQ(output(9).frames, "\1\2\0\0b\n"s);
    EXPECT_TRUE(output(2).complete && output(2).frames.empty());
}

TEST_F(FirstVersionStore, GivesBackItsUnfinishedJobs) {
    const auto [queued, active] = recovered();
    EXPECT_EQ(queued, (std::map<std::uint64_t, Ticket>{{14, {.queue = "parked", .retry = {.backoff = 1s}}},
                                                       {15,
                                                        {.queue = "parked",
                                                         .reruns_left = 3,
                                                         .rm = true,
                                                         .rerunnable = true,
                                                         .retry = {.backoff = 1s}}}}));
    ASSERT_EQ(active.size(), 2U);
    EXPECT_EQ(active.at(13).ticket, (Ticket{.queue = "default",
                                            .attempts = 1,
                                            .reruns_left = 3,
                                            .rerunnable = true,
                                            .retry = {.backoff = 1s}}));
    EXPECT_EQ(active.at(16).cancel, CancelRequest::graceful);

    const Launch launch = store().launch_for({JobId{14}, 1}, {});
    EXPECT_EQ(unpack(launch.environment),
              (Words{"PATH=/usr/bin:/bin", "GREETING=hello", "EXTRA=1", "CGJOB_ID=14", "CGJOB_ATTEMPT=1"}));
    EXPECT_EQ(launch.umask, 027U);
    EXPECT_EQ(launch.policy.timeout, Duration(1h));
}

TEST_F(FirstVersionStore, GoesOnWhereItLeftOff) {
    const auto events = store().events().after(0, 1000);
    ASSERT_EQ(events.size(), store().events().last());
    EXPECT_EQ(events.back().kind, EventKind::removed);
    EXPECT_EQ(events.back().job, JobId{17});
    const Receipt receipt = submit_many(2);
    EXPECT_EQ(receipt.first, JobId{18});
    EXPECT_EQ(receipt.batch, 2U);
}

}  // namespace cgjob::store::fixture_test
