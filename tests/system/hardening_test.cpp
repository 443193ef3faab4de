#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Hardening, UsersTest, Instance::system);

TEST_P(Hardening, TheDaemonsExposureIsLow) {
    // The threshold is in tenths.
    const Outcome verdict = run({{"systemd-analyze", "security", "--threshold=35", "cgjob.service"}});
    ASSERT_TRUE(exited(verdict, 0));
    fmt::print("{}\n", lines_of(verdict.out).back());
}

TEST_P(Hardening, TheDaemonHasNoCapabilitiesAndWritesOnlyItsState) {
    start();
    const pid_t daemon = daemon_pid();
    EXPECT_EQ(std::stoull(process_status(daemon, "CapBnd"), nullptr, 16), 0);
    EXPECT_EQ(process_status(daemon, "NoNewPrivs"), "1");
    EXPECT_EQ(process_status(daemon, "Seccomp"), "2");
    const auto can_write = [&](const std::string& folder) {
        return run({{"nsenter", "--mount", "--target", str(daemon), "test", "-w", folder}}).status == 0;
    };
    EXPECT_TRUE(can_write(state_folder()));
    for (const char* folder : {"/etc", "/usr/bin", "/var/lib", "/run", "/home/alice", "/sys/fs/cgroup"})
        EXPECT_FALSE(can_write(folder)) << folder;
}

TEST_P(Hardening, AJobIsAsUnconfinedAsALogin) {
    start();
    output_of(command({"install", "--owner", "bob", "--mode", "4755", "/usr/bin/id", "id-as-bob"}));
    const std::string script =
        "set -e; grep -E '^(Cap|NoNewPrivs|Seccomp)' /proc/self/status; readlink /proc/self/ns/*; "
        "cat /proc/self/oom_score_adj; nice; ./id-as-bob -un; rm $(mktemp -p ~) $(mktemp -p /tmp)";
    const std::string of_login = output_of(command_as("alice", {"sh", "-c", script}));
    ASSERT_THAT(of_login, EndsWith("bob\n"));
    for (const Words& way : {Words{}, {"--scope"}}) {
        const Outcome outcome = run_as("alice", script, way);
        EXPECT_TRUE(exited(outcome, 0));
        EXPECT_EQ(outcome.out, of_login);
    }
}

}  // namespace
}  // namespace cgjob::test
