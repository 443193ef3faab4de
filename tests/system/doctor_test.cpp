#include "system/support/doctor.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Doctor, DoctorTest, CGJOB_ALL_INSTANCES);

TEST_P(Doctor, PassesASoundRunnerAndLeavesNoJob) {
    if (instance() == Instance::system) start();
    const Outcome outcome = cgjob({"doctor"});
    EXPECT_TRUE(exited(outcome, 0));
    for (const std::string check :
         {"kernel", "cgroup v2", "bus", "lingering", "config", "disk", "runner", "trial job"})
        EXPECT_THAT(outcome.out, ContainsRegex("ok +" + check));
    const bool limits_work =
        run_job("true", {"--rm", "--memory", "64M", "--tasks", "9", "--cpu-quota", "1"}).status == 0;
    EXPECT_THAT(outcome.out,
                ContainsRegex(limits_work ? "ok +controllers" : "warning +controllers +jobs cannot have --"));
    EXPECT_TRUE(eventually([&] { return all_jobs().empty(); }));
}

TEST_P(Doctor, MendsABrokenConfig) {
    start();
    write_file(config_file(), "[stop]\nmode = 'gently'\n");
    fs::permissions(config_file().parent_path(), fs::perms::all);
    write_file(marker("editor"), "#!/bin/sh\nsed -i \"${1#+}d\" \"$2\"\n");
    fs::permissions(marker("editor"), fs::perms::all);
    EXPECT_TRUE(mends(command({}), "export EDITOR=./editor", "config"));
    EXPECT_EQ(read_file(config_file()), "[stop]\n");
    fs::permissions(config_file().parent_path(), fs::perms::group_write | fs::perms::others_write,
                    fs::perm_options::remove);
}

TEST_P(Doctor, MendsADamagedStore) {
    start();
    finished(submit("true"));
    stop();
    fs::resize_file(state_folder() / "store.db", 8192);
    // The doctor does not start this one.
    if (instance() == Instance::system) systemctl({"start", "cgjob"});
    EXPECT_TRUE(mends(command({}), ":", "runner"));
}

CGJOB_SUITE_OF(DoctorOfSystem, DoctorTest, Instance::system);

TEST_P(DoctorOfSystem, StartsAStoppedMaskedOrStoppingRunner) {
    EXPECT_TRUE(mends(command({}), ":", "runner"));
    EXPECT_TRUE(mends(command({}), "systemctl mask --now cgjob", "runner"));
    configure(4, "[stop]\ntimeout = '1s'");
    must({"reload"});
    submit_running(kForever);
    begin_stop();
    EXPECT_TRUE(mends(command({}), ":", "runner"));
}

TEST_P(DoctorOfSystem, BringsBackARunnerThatHasFailed) {
    start();
    take_daemon_away();
    EXPECT_TRUE(mends(command({}), ":", "runner"));
}

TEST_P(DoctorOfSystem, TellsOfAConfigThatKeepsItFromStartingOrWasNotLoaded) {
    write_file(config_file(), "[stpo]");
    systemctl({"start", "cgjob"});
    EXPECT_THAT(cgjob({"doctor"}).out,
                ContainsRegex("fault +config .*stpo.*fault +runner .*run: systemctl start cgjob\n"));
    start();
    write_file(config_file(), "[stpo]");
    restart();
    configure(4);
    EXPECT_TRUE(mends(command({}), ":", "config", "warning"));
}

TEST_P(DoctorOfSystem, StartsTheBus) {
    const auto bus = [&] { return findings_in(cgjob({"doctor", "--json"}).out).at("bus"); };
    // logind does not connect again by itself.
    systemctl({"stop", "systemd-logind.service", "dbus.socket", "dbus.service"});
    const Json finding = bus();
    EXPECT_EQ(finding.at("verdict"), "fault");
    EXPECT_TRUE(exited(shell(finding.at("cure")), 0));
    EXPECT_EQ(bus().at("verdict"), "ok");
    await("systemd to be back on the bus", [&] {
        return busctl({"status", "org.freedesktop.systemd1"}).status == 0;
    });
    systemctl({"start", "systemd-logind.service"});
}

TEST_P(DoctorOfSystem, AdmitsAStranger) {
    start();
    EXPECT_TRUE(mends(command_as("carol", {}), ":", "runner"));
}

TEST_P(DoctorOfSystem, ResumesAPausedQueueAndDoesNotBlameABusyOne) {
    start(1);
    EXPECT_TRUE(mends(command({}), "cgjob queue pause", "trial job", "warning"));
    submit_running(kForever);
    EXPECT_THAT(must({"doctor"}), ContainsRegex("skipped +trial job +it could not start: needs a slot"));
    EXPECT_TRUE(eventually([&] { return all_jobs().size() == 1; }));
}

TEST_P(DoctorOfSystem, TellsOfATrialThatFails) {
    start(1, "env = ['LD_PRELOAD=/no/such/file']");
    const Outcome outcome = cgjob({"doctor"});
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_THAT(outcome.out, ContainsRegex("fault +trial job .*/no/such/file.*run: journalctl"));
}

TEST_P(DoctorOfSystem, PassesAQueueWhoseJobsRunUnderAShell) {
    start(1, "shell = true");
    EXPECT_THAT(must({"doctor"}), ContainsRegex("ok +trial job"));
}

TEST_P(DoctorOfSystem, MendsADiskThatAMemberHasFilled) {
    const Mount disk("tmpfs", state_folder(), "size=64M");
    start(4, "[disk]\nkeep-free = '30M'\n[users]\nmax-bytes = '1G'");
    finished(submit_as("alice", "head -c 20M /dev/zero"));
    EXPECT_TRUE(mends(command({}), fmt::format("head -c 15M /dev/zero >{}/ballast", state_folder().string()),
                      "disk"));
    stop();
}

TEST_P(DoctorOfSystem, TellsOfAKernelThatWillNotDo) {
    const Outcome old = shell("setarch --uname-2.6 cgjob doctor");
    EXPECT_TRUE(exited(old, 1));
    EXPECT_THAT(old.out,
                AllOf(ContainsRegex("fault +kernel +Linux 2.6"), ContainsRegex("skipped +trial job")));
    EXPECT_THAT(shell("systemd-run --pipe -p SystemCallFilter=~pidfd_open -p SystemCallErrorNumber=EPERM "
                      "--collect cgjob doctor")
                    .out,
                ContainsRegex("fault +kernel +a seccomp filter refuses pidfd_open"));
}

CGJOB_SUITE_OF(DoctorOfUser, DoctorTest, Instance::user);

TEST_P(DoctorOfUser, MendsLingeringAndAMissingBus) {
    // logind would stop her manager at once if it were told.
    EXPECT_TRUE(mends(command({}), "sudo rm /var/lib/systemd/linger/alice", "lingering", "warning"));
    stop();
    EXPECT_TRUE(
        mends(command({}), "systemctl --user stop dbus.socket dbus.service; unset XDG_RUNTIME_DIR", "bus"));
    stop();
    EXPECT_TRUE(mends(command({}), "sudo systemctl stop user@$UID.service", "bus"));
}

TEST_P(DoctorOfUser, GivesBackAStateFolderThatRootHasTaken) {
    EXPECT_TRUE(
        mends(command({}), "mkdir -p ~/.local/state; sudo mkdir -m 700 ~/.local/state/cgjob", "disk"));
}

CGJOB_SUITE_OF(DoctorOfStandalone, DoctorTest, Instance::standalone);

TEST_P(DoctorOfStandalone, MendsAFullDisk) {
    const Mount disk("tmpfs", state_folder(), "size=64M");
    start(4, "[disk]\nkeep-free = '30M'");
    finished(submit("head -c 20M /dev/zero"));
    EXPECT_TRUE(mends(command({}), fmt::format("head -c 15M /dev/zero >{}/ballast", state_folder().string()),
                      "disk"));
    stop();
}

TEST_P(DoctorOfStandalone, FindsTheBusProgramTheCgroupTreeAndTheInstance) {
    EXPECT_TRUE(mends(command({}),
                      "cgjob() { /usr/bin/cgjob \"$@\"; }; grep() { /usr/bin/grep \"$@\"; }; PATH=/nowhere",
                      "bus"));
    stop();
    EXPECT_TRUE(mends(command({"unshare", "--mount"}), "umount --lazy /sys/fs/cgroup", "cgroup v2"));
    stop();
    EXPECT_TRUE(mends(command({"unshare", "--mount"}),
                      "mount -t tmpfs none /run/systemd; CGJOB_INSTANCE=system", "bus"));
    stop();
}

TEST_P(DoctorOfStandalone, ProvidesACgroup) {
    const auto own_cgroup = [](const std::string& name) {
        return cgroup_folder(fmt::format("/cgjob-{}", uid_of(name)));
    };
    EXPECT_TRUE(mends(command({"unshare", "--mount"}), "mount -o remount,bind,ro /sys/fs/cgroup", "runner"));
    remove_cgroup(own_cgroup("root"));
    EXPECT_TRUE(mends(command_as("carol", {}),
                      "export CGJOB_INSTANCE=standalone; unset CGJOB_CGROUP XDG_STATE_HOME XDG_CONFIG_HOME",
                      "runner"));
    remove_cgroup(own_cgroup("carol"));
}

// As under cron, and under ssh without PAM.
CGJOB_SUITE(NoSession, CGJOB_SYSTEMD_INSTANCES);

TEST_P(NoSession, TheClientNeedsNoVariables) {
    if (instance() == Instance::system) start();
    const auto bare = [&](const Words& arguments) {
        return output_of(command(Words{"env", "-i", "/usr/bin/cgjob"} + arguments));
    };
    EXPECT_EQ(bare({"run", "--", "echo", "hello"}), "hello\n");
    EXPECT_EQ(bare({"submit", "--", "sleep", "1000"}), "2\n");
    EXPECT_THAT(bare({"doctor"}), ContainsRegex("ok +trial job"));
    bare({"cancel", "2"});
    EXPECT_THAT(bare({}), HasSubstr("cancelled"));
    EXPECT_EQ(column(all_jobs({"1-2"}), "result"), Json({"success", "cancelled"}));
    bare({"shutdown"});
    await_stopped();
}

}  // namespace
}  // namespace cgjob::test
