#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Service, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Service, TakesWorkTheMomentItIsReady) {
    start();
    EXPECT_NE(keeper_pid(), 0);
    const Outcome reply =
        busctl({"call", kBusName, kManagerPath, kManagerInterface, "Submit", "asa{sv}", "1", "true", "0"});
    EXPECT_EQ(reply.out, "t 1\n") << reply;
    EXPECT_TRUE(has(finished(1), {{"result", "success"}}));
}

TEST_P(Service, IsNeverReadyWithoutAKeeper) {
    drop_in("cgjob-keeper.service", "[Service]\nExecStart=\nExecStart=/bin/false");
    drop_in("cgjob.service", "[Service]\nTimeoutStartSec=1\nTimeoutStopSec=1\nRestart=no");
    EXPECT_NE(systemctl({"start", "cgjob"}).status, 0);
}

TEST_P(Service, StatusLineFollowsTheCounts) {
    start(2);
    for (int job = 0; job < 5; ++job) submit(kUntilGo);
    EXPECT_TRUE(eventually([&] {
        return unit_property("StatusText") == "Accepting jobs: 2 running, 3 queued";
    })) << unit_property("StatusText");
    EXPECT_THAT(systemctl({"status", "cgjob"}).out, HasSubstr("2 running, 3 queued"));

    go();
    EXPECT_TRUE(eventually([&] {
        return unit_property("StatusText") == "Accepting jobs: 0 running, 0 queued";
    })) << unit_property("StatusText");
}

TEST_P(Service, TellsSystemdOfAStopThatSystemdDidNotAskFor) {
    start();
    submit_running(kUntilGo);
    Process shutdown = cgjob_in_background({"shutdown"});
    EXPECT_TRUE(eventually([&] { return unit_property("ActiveState") == "deactivating"; }));
    EXPECT_TRUE(eventually([&] { return unit_property("StatusText").starts_with("Closing (finish)"); }));
    EXPECT_THAT(unit_property("StatusText"), HasSubstr("1 running"));

    go();
    EXPECT_TRUE(exited(shutdown.wait(), 0));
    await_stopped();
    EXPECT_EQ(unit_property("Result"), "success");
}

TEST_P(Service, JournalEntriesCarryTheJobsIdAndResult) {
    start();
    finished(submit("true"));
    finished(submit("exit 3"));
    const auto logged = [&](const char* id, const char* result) {
        return eventually([&] { return journal({"--output=json", id, result}).size() == 1; });
    };
    EXPECT_TRUE(logged("CGJOB_ID=1", "CGJOB_RESULT=success"));
    EXPECT_TRUE(logged("CGJOB_ID=2", "CGJOB_RESULT=failure"));
}

TEST_P(Service, IsNotStartedByReading) {
    start();
    stop();
    EXPECT_EQ(manager_property("State"), "");
    EXPECT_TRUE(refused(cgjob({"list"})));
    EXPECT_EQ(unit_property("ActiveState"), "inactive");
}

TEST_P(Service, KeeperCannotBeStoppedFromUnderTheJobs) {
    start();
    const Json job = show(submit_running(kForever));
    EXPECT_NE(systemctl({"stop", "cgjob-keeper"}).status, 0);
    EXPECT_TRUE(alive(job.at("pid")));
}

CGJOB_SUITE(SystemInstance, Instance::system);

TEST_P(SystemInstance, IsNotStartedByASubmission) {
    EXPECT_TRUE(refused(cgjob({"submit", "--", "true"}), "systemctl start cgjob"));
    EXPECT_EQ(unit_property("ActiveState"), "inactive");
}

CGJOB_SUITE(UserInstance, Instance::user);

TEST_P(UserInstance, IsStartedAndEnabledByTheFirstSubmission) {
    ASSERT_NE(systemctl({"is-enabled", "cgjob"}).out, "enabled\n");
    const Outcome outcome = run_job("id -un");
    EXPECT_EQ(outcome.out, "alice\n") << outcome;
    EXPECT_THAT(outcome.err, Not(HasSubstr("linger")));
    EXPECT_EQ(unit_property("ActiveState"), "active");
    EXPECT_EQ(systemctl({"is-enabled", "cgjob"}).out, "enabled\n");
}

TEST_P(UserInstance, SaysWhenLoggingOutWouldStopTheJobs) {
    const uid_t bob = uid_of("bob");
    const std::string manager = fmt::format("user@{}.service", bob);
    output_of({{"systemctl", "start", manager}});
    const Outcome outcome = run({.argv = {"cgjob", "submit", "--", "true"},
                                 .env = {{"XDG_RUNTIME_DIR", fmt::format("/run/user/{}", bob)}},
                                 .user = "bob"});
    output_of({{"systemctl", "stop", manager}});

    EXPECT_EQ(outcome.out, "1\n") << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("loginctl enable-linger"));
}

TEST_P(UserInstance, IsFoundWithCronsBareEnvironment) {
    const Outcome outcome =
        run({.argv = {"cgjob", "run", "--", "cat", "/proc/self/cgroup"}, .user = "alice"});
    EXPECT_THAT(outcome.out, ContainsRegex("user@[0-9]+.service/cgjob.slice/")) << outcome;
}

}  // namespace
}  // namespace cgjob::test
