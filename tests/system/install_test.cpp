#include "system/support/bare_machine.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Install, Instance::system);

TEST_P(Install, PutsProgramsUnitsAndPolicyUnderDestdir) {
    Command install = command({"cmake", "--install", CGJOB_BINARY_DIR});
    install.env["DESTDIR"] = marker("stage");
    output_of(install);

    for (const char* file : {"bin/cgjob", "bin/cgjobd", "libexec/cgjob/cgjob-keeper",
                             "libexec/cgjob/cgjob-agent", "libexec/cgjob/cgjob-shim",
                             "lib/sysusers.d/cgjob.conf", "share/dbus-1/system.d/org.cgjob.Runner1.conf"}) {
        EXPECT_TRUE(marked(fmt::format("stage/usr/{}", file))) << file;
    }
    for (const char* unit : {"cgjob.service", "cgjob-keeper.service", "cgjob.slice"}) {
        EXPECT_TRUE(marked(fmt::format("stage/usr/lib/systemd/system/{}", unit))) << unit;
        EXPECT_TRUE(marked(fmt::format("stage/usr/lib/systemd/user/{}", unit)) ||
                    marked(fmt::format("stage/usr/share/systemd/user/{}", unit)))
            << unit;
    }
    EXPECT_THAT(files_containing(marker("stage"), marker("stage")), IsEmpty());
}

CGJOB_SUITE_OF(InstallByHand, BareMachineTest, CGJOB_ALL_INSTANCES);

TEST_P(InstallByHand, RunsAJobUnderThePrefixThatIsChosenAtInstallTime) {
    output_of(command({"cmake", "--install", CGJOB_BINARY_DIR, "--prefix", own_prefix()}));
    if (instance() == Instance::system) launch();

    const Outcome outcome = run(command({own_prefix() + "/bin/cgjob", "run", "--", "id", "-un"}));
    EXPECT_EQ(outcome.out, user() + '\n') << outcome;
    EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/exe", daemon_pid())), own_prefix() + "/bin/cgjobd");
    EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/exe", keeper_pid())),
              own_prefix() + "/libexec/cgjob/cgjob-keeper");
}

class QuickstartTest : public BareMachineTest {
protected:
    Outcome quickstart(const std::string& script) const {
        Command start = command({CGJOB_SOURCE_DIR "/packaging/quickstart", "sh", "-c", script});
        start.env = {{"CGJOB_BUILD_DIR", CGJOB_BINARY_DIR}};
        return run(start, 6 * patience());
    }
};

CGJOB_SUITE_OF(Quickstart, QuickstartTest, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Quickstart, RunsTheCommandAsAJobAndCanBeRepeatedWhileJobsRun) {
    const Outcome first = quickstart("echo job $CGJOB_ID; exit 3");
    ASSERT_TRUE(exited(first, 3));
    EXPECT_EQ(first.out, "job 1\n");
    const std::string client = own_prefix() + "/bin/cgjob";
    EXPECT_THAT(first.err, AllOf(HasSubstr(name_of(instance()) + " runner"),
                                 HasSubstr("export PATH=" + own_prefix() + "/bin:$PATH\n")));

    output_of(command({client, "queue", "set", "default", "--slots", "2"}));
    output_of(command({client, "submit", "--shell", "--", ": >began; " + kUntilGo + "exit 9"}));
    await_marker("began");
    EXPECT_EQ(quickstart("echo job $CGJOB_ID").out, "job 3\n");
    go();
    EXPECT_TRUE(exited(run(command({client, "wait", "2"})), 9));
}

CGJOB_SUITE(Units, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Units, PassSystemdsOwnChecks) {
    const Outcome verified = run(command({"systemd-analyze", "--" + name_of(instance()), "verify",
                                          "cgjob.service", "cgjob-keeper.service", "cgjob.slice"}));
    EXPECT_TRUE(exited(verified, 0));
    EXPECT_THAT(verified.err, Not(HasSubstr("cgjob")));
}

TEST_P(Units, RestartACrashWithADelayAndALimit) {
    EXPECT_EQ(unit_property("Type"), "notify");
    EXPECT_EQ(unit_property("Restart"), "on-failure");
    EXPECT_EQ(unit_property("RestartUSec"), "200ms");
    EXPECT_EQ(unit_property("StartLimitBurst"), "20");
    EXPECT_EQ(unit_property("StartLimitIntervalUSec"), "1min");
    start();
    EXPECT_EQ(unit_property("WatchdogUSec"), "30s");
}

}  // namespace
}  // namespace cgjob::test
