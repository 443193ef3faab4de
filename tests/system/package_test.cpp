#include "system/support/bare_machine.hpp"

namespace cgjob::test {
namespace {

const std::string kPackageFolder = "/var/tmp/cgjob-packages";

const std::string& package() {
    static const std::string path =
        lines_of(output_of({{CGJOB_SOURCE_DIR "/packaging/build-deb", kPackageFolder},
                            {{"CGJOB_BUILD_DIR", CGJOB_BINARY_DIR}, {"DPKG_DEB_COMPRESSOR_LEVEL", "0"}}},
                           10 * patience()))
            .at(0);
    return path;
}

const std::string& newer_package() {
    static const std::string path = [] {
        output_of({.argv = {"sh", "-ec", R"(dpkg-deb --raw-extract "$0" newer
                            sed -i '/^Version:/s/$/.1/' newer/DEBIAN/control
                            dpkg-deb -Znone --build newer)",
                            package()},
                   .cwd = kPackageFolder});
        return kPackageFolder + "/newer.deb";
    }();
    return path;
}

class PackageTest : public BareMachineTest {
protected:
    // The triggers of other packages are slow, and man-db's most of all.
    static void dpkg(const std::string& action, const std::string& operand) {
        const Outcome outcome = run({{"dpkg", "--no-triggers", action, operand}}, 3 * patience());
        ASSERT_TRUE(exited(outcome, 0));
        EXPECT_THAT(outcome.err, Not(ContainsRegex("could not|Failed")));
    }
};

CGJOB_SUITE(PackageFile, Instance::system);

TEST_P(PackageFile, IsCleanUnderLintian) {
    EXPECT_THAT(package(), MatchesRegex(kPackageFolder + "/cgjob_[0-9.]+_[a-z0-9]+\\.deb"));
    const Outcome checked =
        run({.argv = {"lintian", "--fail-on", "error,warning", package()}, .user = "bob"}, 15 * patience());
    EXPECT_TRUE(exited(checked, 0));
}

CGJOB_SUITE_OF(PackageInstall, PackageTest, Instance::system);

TEST_P(PackageInstall, MakesTheGroupAndSoundUnitsAndStartsNothing) {
    dpkg("--install", package());
    EXPECT_TRUE(exited(run({{"getent", "group", "cgjob"}}), 0));
    EXPECT_EQ(unit_property("UnitFileState"), "disabled");
    const Outcome verified =
        run({{"systemd-analyze", "verify", "cgjob.service", "cgjob-keeper.service", "cgjob.slice"}});
    EXPECT_TRUE(exited(verified, 0));
    EXPECT_THAT(verified.err, Not(HasSubstr("cgjob")));

    dpkg("--install", newer_package());
    EXPECT_EQ(unit_property("ActiveState"), "inactive");
}

TEST_P(PackageInstall, RemovalEndsTheJobsOfADeadDaemonAndPurgingErasesThem) {
    dpkg("--install", package());
    start(1, "[stop]\nmode = \"interrupt\"");
    submit_running(kForever);
    take_daemon_away();
    dpkg("--remove", "cgjob");
    EXPECT_FALSE(populated(slice_folder()));
    EXPECT_TRUE(fs::exists(state_folder() / "store.db"));
    dpkg("--purge", "cgjob");
    EXPECT_FALSE(fs::exists(state_folder()));
}

CGJOB_SUITE_OF(Package, PackageTest, CGJOB_ALL_INSTANCES);

TEST_P(Package, UpgradeKeepsRunningJobsAndRemovalStopsThemButKeepsTheQueue) {
    dpkg("--install", package());
    start(1, "[stop]\nmode = \"interrupt\"");
    const Id upgraded = submit("echo $$ >pid; echo before; " + kUntilGo + "echo after; exit 7");
    const pid_t job = await_pid("pid");
    const pid_t daemon = daemon_pid();
    const pid_t keeper = keeper_pid();

    dpkg("--install", newer_package());
    await("a new daemon", [&] { return daemon_pid() != 0 && daemon_pid() != daemon; });
    EXPECT_TRUE(has(show(upgraded), {{"state", "running"}, {"pid", job}}));
    EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/exe", daemon_pid())), "/usr/bin/cgjobd");
    EXPECT_EQ(keeper_pid(), keeper);
    go();
    EXPECT_TRUE(has(finished(upgraded), {{"result", "failure"}, {"exit_code", 7}, {"attempt", 1}}));
    EXPECT_EQ(must({"log", str(upgraded)}), "before\nafter\n");

    const Id cut_short = submit_running(kForever);
    const Id queued = submit("true");
    dpkg("--remove", "cgjob");
    EXPECT_FALSE(populated(slice_folder()));
    EXPECT_FALSE(fs::exists("/usr/bin/cgjob"));

    dpkg("--install", package());
    EXPECT_EQ(daemon_pid(), 0);
    launch();
    EXPECT_TRUE(has(finished(cut_short), {{"result", "interrupted"}}));
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
}

CGJOB_SUITE_OF(PackageOnABusyMachine, PackageTest, Instance::user);

TEST_P(PackageOnABusyMachine, ReachesAUsersRunnerWhileSystemdIsReloaded) {
    dpkg("--install", package());
    start(1);
    const Process reloading({{"sh", "-c", "while systemctl daemon-reload; do :; done"}});
    for (int upgrade = 0; upgrade < 3; ++upgrade) {
        const pid_t daemon = daemon_pid();
        dpkg("--install", newer_package());
        EXPECT_THAT(daemon_pid(), Not(AnyOf(0, daemon)));
    }
    dpkg("--remove", "cgjob");
    EXPECT_FALSE(populated(slice_folder()));
    EXPECT_TRUE(reloading.running());
}

CGJOB_SUITE_OF(PackageBesideOwnInstall, PackageTest, Instance::user, Instance::standalone);

TEST_P(PackageBesideOwnInstall, LeavesThatRunnerAlone) {
    output_of(command({"cmake", "--install", CGJOB_BINARY_DIR, "--prefix", own_prefix()}));
    output_of(command({own_prefix() + "/bin/cgjob", "run", "--", "true"}));
    const pid_t daemon = daemon_pid();
    dpkg("--install", package());
    dpkg("--remove", "cgjob");
    EXPECT_TRUE(alive(daemon));
}

}  // namespace
}  // namespace cgjob::test
