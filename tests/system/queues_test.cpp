#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(QueueRules, SchedulingTest, Instance::system);

TEST_P(QueueRules, EachHasItsOwnSlotsAndAMisspeltOneListsThemAll) {
    start(1, "[queues.downloads]\nslots = 2");
    submit_running(kForever);
    submit_running(kForever, {"--queue", "downloads"});
    submit_running(kForever, {"--queue", "downloads"});
    EXPECT_THAT(waits(submit("true", {"--queue", "downloads"}), "slots"), HasSubstr("downloads has 2"));
    EXPECT_TRUE(has(queue("downloads"), {{"slots", 2}, {"running", 2}, {"queued", 1}}));

    EXPECT_TRUE(refused(cgjob({"submit", "--queue", "nightly", "--", "true"}), "default, downloads"));
    EXPECT_TRUE(refused(cgjob({"queue", "pause", "nightly"}), "default, downloads"));
    EXPECT_EQ(connect().submit({"true"}, {{"queue", "nightly"}}).error, "NoSuchQueue");
}

TEST_P(QueueRules, ASettingThatWasSetWinsOverTheConfigUntilItIsReset) {
    start(1, "retries = 1");
    must({"queue", "set", "default", "--slots", "5", "--retries", "7"});
    configure(2, "retries = 3");
    restart();
    EXPECT_TRUE(has(queue("default"), {{"slots", 5}, {"settings", {"retries=7"}}}));
    EXPECT_THAT(must({"queue", "list"}), ContainsRegex("default +5 +0 +0 +active +retries=7"));

    must({"queue", "reset", "default", "slots"});
    EXPECT_TRUE(has(queue("default"), {{"slots", 2}, {"settings", {"retries=7"}}}));
    EXPECT_TRUE(refused(cgjob({"queue", "reset", "default", "retires"}), "\"retries\""));
    EXPECT_EQ(connect().call("ResetQueue", "sas", "default", 0).error, "");
    EXPECT_TRUE(has(queue("default"), {{"settings", {"retries=3"}}}));
}

TEST_P(QueueRules, GiveDefaultsThatAJobsOwnOptionsOverrule) {
    start(2, "[queues.brief]\ntimeout = \"100ms\"\nenv = { A = \"queue\", B = \"queue\" }");
    EXPECT_TRUE(exited(run_job(kForever, {"--queue", "brief"}), 124));
    const Outcome own =
        run_job("sleep 0.3; echo $A $B", {"--queue", "brief", "--timeout", "1h", "--env", "B=job"});
    EXPECT_EQ(own.out, "queue job\n");
    EXPECT_THAT(must({"queue", "list", "--json"}), AllOf(HasSubstr("env=A"), Not(HasSubstr("A=queue"))));
}

TEST_P(QueueRules, APauseLetsRunningJobsFinishAndOutlastsARestart) {
    start();
    const Id running = submit_running(kUntilGo);
    must({"queue", "pause"});
    const Id waiting = submit("true");
    go();
    EXPECT_TRUE(has(finished(running), {{"result", "success"}}));
    restart();
    EXPECT_THAT(waits(waiting, "queue-paused"), HasSubstr("default is paused"));
    EXPECT_THAT(must({"queue", "list"}), HasSubstr("paused"));
    must({"queue", "resume"});
    EXPECT_TRUE(has(finished(waiting), {{"result", "success"}}));
}

TEST_P(QueueRules, AFreezePausesTheRunningJobsOfThatQueueOnly) {
    start(1, "[queues.renders]");
    const Id other = submit_running(kForever);
    const Id render = submit_running(kUntilGo, {"--queue", "renders"});
    must({"queue", "pause", "--freeze", "renders"});
    EXPECT_THAT(read_file(cgroup_folder(show(render).at("cgroup")) / "cgroup.events"), HasSubstr("frozen 1"));
    restart();
    EXPECT_TRUE(has(show(render), {{"state", "paused"}}));
    EXPECT_TRUE(has(show(other), {{"state", "running"}}));
    must({"queue", "resume", "renders"});
    EXPECT_TRUE(has(show(render), {{"state", "running"}}));
    go();
    EXPECT_TRUE(has(finished(render), {{"result", "success"}}));
}

TEST_P(QueueRules, AreMadePausedAndResumedOverTheBusAndPausedByTheConfig) {
    start(1, "paused = true");
    Bus bus = connect();
    ASSERT_EQ(bus.call("SetQueue", "sa{sv}", "new", 1, "slots", "u", 3).error, "");
    ASSERT_EQ(bus.call("PauseQueue", "sb", "new", 0).error, "");
    EXPECT_TRUE(has(bus.call("ListQueues").at(0).at(1), {{"name", "new"}, {"slots", 3}, {"paused", true}}));
    for (const char* name : {"default", "new"}) {
        const Id id = bus.submit({"true"}, {{"queue", name}}).at(0);
        waits(id, "queue-paused");
        ASSERT_EQ(bus.call("ResumeQueue", "s", name).error, "");
        EXPECT_TRUE(has(finished(id), {{"result", "success"}}));
    }
}

TEST_P(QueueRules, PauseAfterFailuresInARowCountedAcrossARestart) {
    start(1);
    must({"queue", "set", "default", "--pause-after-failures", "2"});
    for (const char* script : {"false", "true", "false"}) run_job(script);
    EXPECT_TRUE(has(queue("default"), {{"paused", false}}));
    restart();
    must({"map", "--detach", "--", "sh", "-c", "exit {}"}, "1\n0\n");
    waits(5, "queue-paused");
    must({"queue", "resume"});
    EXPECT_TRUE(has(finished(5), {{"result", "success"}}));
}

TEST_P(QueueRules, OnIdleRunsOnceAsAJobWithTheCountsSinceTheLastTime) {
    start(2, "on-idle = 'echo $CGJOB_QUEUE $CGJOB_TOTAL $CGJOB_FAILED $CGJOB_SUCCESS $CGJOB_SPAWN_FAILED'");
    const Id last = submit_running(kUntilGo);
    run_job("false");
    cgjob({"run", "--", "/no/such/program"});
    restart();
    EXPECT_EQ(all_jobs().size(), 3);
    go();
    finished(last);
    await_all_finished();
    EXPECT_TRUE(has(show(4), {{"name", "on-idle"}, {"result", "success"}}));
    EXPECT_EQ(must({"log", "4"}), "default 3 2 1 1\n");

    run_job("true");
    await_all_finished();
    EXPECT_EQ(must({"log", "6"}), "default 1 0 1 0\n");
    EXPECT_EQ(all_jobs().size(), 6);
}

TEST_P(QueueRules, StartNothingWhileTheMachinesRealCpuPressureIsAboveTheCeiling) {
    start(1, "[queues.gentle]\nmax-cpu-pressure = 0");
    submit_running("for i in $(seq $(($(nproc) + 2))); do while :; do :; done & done; wait");
    await("CPU pressure", [] { return !read_file("/proc/pressure/cpu").starts_with("some avg10=0.00"); });
    const Id id = submit("true", {"--queue", "gentle"});
    EXPECT_THAT(waits(id, "pressure"), StartsWith("CPU pressure is"));
    must({"cancel", "1"});
    must({"queue", "set", "gentle", "--max-cpu-pressure", "100"});
    EXPECT_TRUE(has(finished(id), {{"result", "success"}}));
}

TEST_P(QueueRules, GoOnByThemselvesWhenMemoryPressureFalls) {
    const auto report = [](const char* name, const char* percent) {
        write_file(marker("next"), fmt::format("some avg10={} avg60=0.00 avg300=0.00 total=1\n", percent));
        fs::rename(marker("next"), marker("pressure") / name);
    };
    fs::create_directory(marker("pressure"));
    report("cpu", "99.00");
    report("memory", "40.50");
    drop_in("cgjob.service",
            "[Service]\nBindReadOnlyPaths=" + marker("pressure").string() + ":/proc/pressure");
    start(1, "max-memory-pressure = \"25%\"");
    const Id id = submit("true");
    EXPECT_EQ(waits(id, "pressure"), "memory pressure is 40.5%, above the queue's 25%");
    report("memory", "24.00");
    EXPECT_TRUE(has(finished(id), {{"result", "success"}}));
}

}  // namespace
}  // namespace cgjob::test
