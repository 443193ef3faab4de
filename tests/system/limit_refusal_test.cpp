#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Unenforceable, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Unenforceable, ALimitIsRefusedByNameWithTheCure) {
    drop_in("cgjob.slice", "[Slice]\nDisableControllers=cpu memory pids");
    start();
    const Id running = submit_running(kForever);
    for (const auto& [option, value] : {std::pair{"memory", "64M"}, {"cpu-quota", "50%"}, {"tasks", "64"}}) {
        const Words limit{std::string("--") + option, value};
        const Outcome outcome = cgjob(Words{"submit"} + limit + Words{"--", "true"});
        EXPECT_TRUE(refused(outcome, std::string(option) + ": "));
        EXPECT_THAT(outcome.err,
                    HasSubstr(instance() == Instance::user ? "Delegate=" : "DisableControllers="));
        EXPECT_TRUE(refused(cgjob(Words{"edit", str(running)} + limit), option));
    }
    EXPECT_EQ(all_jobs().size(), 1);
}

CGJOB_SUITE(WithoutSystemd, Instance::standalone);

TEST_P(WithoutSystemd, AScopeIsRefused) {
    start();
    EXPECT_TRUE(refused(cgjob({"submit", "--scope", "--", "true"}), "scope: "));
    EXPECT_EQ(all_jobs(), Json::array());
}

CGJOB_SUITE(Unprivileged, Instance::user);

TEST_P(Unprivileged, ANicenessThatMayNotBeSetIsRefused) {
    drop_in("cgjob-keeper.service", "[Service]\nLimitNICE=0");
    start();
    EXPECT_TRUE(refused(cgjob({"submit", "--nice=-5", "--", "true"}), "LimitNICE="));
    const Id id = submit_running(kForever, {"--nice", "10"});
    EXPECT_TRUE(refused(cgjob({"edit", str(id), "--nice", "5"}), "LimitNICE="));
}

TEST_P(Unprivileged, JobsRunOutOfTheUsersProcessesBeforeTheKeeperDoes) {
    drop_in("cgjob-keeper.service", "[Service]\nLimitNPROC=200");
    start();
    submit(
        "exec perl -e 'while (defined(my $pid = fork)) { sleep 1000 if !$pid } open F, \">full\"; sleep "
        "1000'");
    await_marker("full");
    EXPECT_TRUE(exited(cgjob({"run", "--", "true"}), 0));
}

}  // namespace
}  // namespace cgjob::test
