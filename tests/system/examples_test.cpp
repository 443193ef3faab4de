#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

const std::string kExamples = "/usr/share/doc/cgjob/examples/";

class PythonExampleTest : public RunnerTest {
protected:
    Command follow(const std::string& script) const {
        return command({"/usr/bin/python3", kExamples + "follow_job.py", "--" + name_of(instance()),
                        "the-key", "sh", "-c", script});
    }
};

CGJOB_SUITE_OF(PythonExample, PythonExampleTest, CGJOB_SYSTEMD_INSTANCES);

TEST_P(PythonExample, MissesNoEventThroughARestartAndACrash) {
    const std::string script = "echo $$ >pid; " + kUntilGo + "exit 4";
    Process follower(follow(script));
    await("it to find no runner", [&] { return follower.err().starts_with("waiting for the runner"); });
    start();
    const pid_t job = await_pid("pid");

    restart();
    finished(submit("true"));
    must({"pause", "1"});
    must({"resume", "1"});
    await("it to follow the new daemon", [&] { return follower.out().ends_with("resumed\n"); });
    take_daemon_away();
    go();
    await("the job to end", [&] { return !alive(job); });
    bring_daemon_back();

    const Outcome outcome = follower.wait();
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_EQ(
        outcome.out,
        "1 job 1 submitted\n2 job 1 started\n6 job 1 paused\n7 job 1 resumed\n8 job 1 finished failure\n");

    EXPECT_THAT(run(follow(script)).err, HasSubstr("the job's result is failure"));
    EXPECT_THAT(run(follow("another command")).err, HasSubstr("KeyConflict"));
    EXPECT_EQ(all_jobs().size(), 2);
}

CGJOB_SUITE(TimerExample, Instance::user);

TEST_P(TimerExample, StartsTheRunnerAndItsJob) {
    output_of(
        command({"sh", "-ec", R"(cd; mkdir -p Documents .config/systemd/user; echo dear >Documents/letter
        cp "$0"/backup.service "$0"/backup.timer .config/systemd/user)",
                 kExamples}));
    EXPECT_EQ(run(command({"systemd-analyze", "--user", "verify", "backup.timer", "backup.service"})).err,
              "");
    drop_in("backup.timer", "[Timer]\nOnActiveSec=1ms\nAccuracySec=1ms");
    ASSERT_TRUE(exited(systemctl({"enable", "--now", "backup.timer"}), 0));

    await("the service to end",
          [&] { return unit_property("ExecMainExitTimestampMonotonic", "backup.service") != "0"; });
    EXPECT_EQ(unit_property("Result", "backup.service"), "success");
    EXPECT_TRUE(has(show(1), {{"name", "backup"}, {"result", "success"}}));
    EXPECT_EQ(output_of({{"tar", "-xzOf", "/home/alice/backup.tar.gz", "Documents/letter"}}), "dear\n");
    // Disabling reloads the manager, which would have a timer that is still active fire again.
    EXPECT_TRUE(exited(systemctl({"stop", "backup.timer", "backup.service"}), 0));
    systemctl({"disable", "backup.timer"});
}

}  // namespace
}  // namespace cgjob::test
