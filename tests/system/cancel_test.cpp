#include <random>
#include <thread>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(CancelTree, CGJOB_ALL_INSTANCES);

TEST_P(CancelTree, LeavesNoProcessNoZombieAndNoCgroup) {
    start();
    const Id id = submit(R"(
        setsid sleep 1000 & echo $! >setsid
        (sleep 1000 & echo $! >orphan)
        sh -c 'trap "" TERM; echo $$ >deaf; exec sleep 1000' &
        sh -c 'echo $$ >stopped; kill -STOP $$; exec sleep 1000' &
        sh -c 'trap "" TERM; echo $$ >forker; while :; do (sleep 1 &); sleep 0.002; done' &
        echo $$ >main; wait)",
                         {"--grace", "300ms"});
    std::vector<pid_t> pids;
    for (const char* name : {"setsid", "orphan", "deaf", "forker", "main", "stopped"}) {
        pids.push_back(await_pid(name));
    }
    await("the child to stop", [&] { return process_status(pids.back(), "State").starts_with('T'); });
    const fs::path cgroup = cgroup_folder(in_state(id, "running").at("cgroup"));
    for (const pid_t pid : processes_in(cgroup)) pids.push_back(pid);

    must({"cancel", str(id)});

    for (const pid_t pid : pids) EXPECT_FALSE(process_exists(pid)) << pid;
    EXPECT_THAT(children_of(keeper_pid()), IsEmpty());
    EXPECT_FALSE(fs::exists(cgroup));
    EXPECT_TRUE(has(show(id), {{"state", "finished"}, {"result", "cancelled"}, {"escalated", true}}));
}

TEST_P(CancelTree, ReachesCgroupsThatTheJobMade) {
    start();
    const Id id = submit(R"sh(
        inner=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/inner
        mkdir "$inner"
        sh -ec 'echo $$ >"$0"/cgroup.procs; trap ": >trapped; exit" TERM; echo $$ >child; sleep 1000 & wait' "$inner" &
        wait)sh",
                         {"--grace", "1s"});
    const pid_t child = await_pid("child");
    const fs::path cgroup = cgroup_folder(in_state(id, "running").at("cgroup"));
    must({"cancel", str(id)});
    EXPECT_TRUE(marked("trapped"));
    EXPECT_FALSE(process_exists(child));
    EXPECT_FALSE(fs::exists(cgroup));
}

CGJOB_SUITE(Cancel, Instance::system);

TEST_P(Cancel, AGrandchildGetsTermAndItsGrace) {
    start();
    write_file(marker("grandchild"), "trap ': >trapped; " + kUntilGo +
                                         ": >tidied; exit' TERM; : >ready; while :; do sleep 0.02; done");
    const Id id = submit("(setsid sh grandchild &); " + kForever, {"--grace", "1h"});
    await_marker("ready");
    const pid_t main = in_state(id, "running").at("pid");

    Process cancel = cgjob_in_background({"cancel", str(id)});
    await_marker("trapped");
    await("the main process to end", [&] { return !alive(main); });
    in_state(id, "stopping");
    EXPECT_TRUE(cancel.running());

    go();
    EXPECT_TRUE(exited(cancel.wait(), 0));
    EXPECT_TRUE(marked("tidied"));
    const Json job = show(id);
    EXPECT_TRUE(has(job, {{"result", "cancelled"}, {"escalated", false}}));
    EXPECT_GE(seconds_between(job, "signalled_at", "exited_at"), 0);
    EXPECT_GT(seconds_between(job, "exited_at", "finished_at"), 0);
}

TEST_P(Cancel, AStoppedProcessIsWokenToRunItsHandler) {
    start();
    const Id id = submit("trap ': >trapped; exit' TERM; echo $$ >pid; kill -STOP $$; sleep 1000");
    const pid_t pid = await_pid("pid");
    await("the job to stop", [&] { return process_status(pid, "State").starts_with('T'); });
    must({"cancel", str(id)});
    EXPECT_TRUE(marked("trapped"));
}

TEST_P(Cancel, SignalsNoUnrelatedProcess) {
    start();
    const Process stranger(command({"sh", "-c", "echo $$ >stranger; " + kForever}));
    const Id neighbour = submit_running(kUntilGo);
    // A child that was moved out is in the job's session and process group, but no longer of the job.
    const Id id = submit("sleep 1000 & echo $! >moved; " + kStubborn, {"--grace", "100ms"});
    const pid_t moved = await_pid("moved");
    const fs::path elsewhere = cgroup_folder("/elsewhere");
    write_file(elsewhere / "cgroup.procs", std::to_string(moved));
    await_marker("ready");

    must({"cancel", str(id)});

    EXPECT_TRUE(alive(moved));
    remove_cgroup(elsewhere);
    EXPECT_TRUE(stranger.running());
    go();
    EXPECT_TRUE(has(finished(neighbour), {{"result", "success"}}));
}

TEST_P(Cancel, AQueuedJobNeverRuns) {
    start(1);
    submit_running(kUntilGo);
    const Id id = submit(": >ran");
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"started_at", nullptr}, {"exit_code", nullptr}}));
    go();
    finished(submit("true"));
    EXPECT_FALSE(marked("ran"));
}

TEST_P(Cancel, OfTheQueuedJobsSparesOneThatStartsMeanwhile) {
    start(1);
    submit_running(kUntilGo);
    const Id starting = submit(kForever);
    const Id queued = submit(kForever);
    const auto watches = monitor_calls("Watch");
    send_signal(daemon_pid(), SIGSTOP);
    Process cancel = cgjob_in_background({"cancel", "--json", "--state", "queued"});
    await("the client to ask which jobs are queued", [&] { return !watches->out().empty(); });
    cancel.signal(SIGSTOP);
    send_signal(daemon_pid(), SIGCONT);
    in_state(starting, "queued");
    go();
    in_state(starting, "running");
    cancel.signal(SIGCONT);

    EXPECT_EQ(Json::parse(cancel.wait().out).at("cancelled"), 1);
    EXPECT_TRUE(has(show(starting), {{"state", "running"}}));
    EXPECT_TRUE(has(show(queued), {{"result", "cancelled"}}));
}

TEST_P(Cancel, AFinishedJobKeepsItsResult) {
    start();
    const Json before = finished(submit("exit 3"));
    must({"cancel", "1"});
    EXPECT_EQ(show(1), before);
}

TEST_P(Cancel, TheSlotIsHeldUntilTheJobIsEmptyAndNowEndsTheGrace) {
    start(1);
    const Id id = submit(kStubborn, {"--grace", "1h"});
    const Id next = submit("true");
    await_marker("ready");

    must({"cancel", "--no-wait", str(id)});
    in_state(id, "stopping");
    EXPECT_TRUE(has(show(next), {{"state", "queued"}, {"reason", "slots"}}));

    must({"cancel", "--now", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"signal", "KILL"}}));
    EXPECT_TRUE(has(finished(next), {{"result", "success"}}));
}

TEST_P(Cancel, RacingWithStartOrExitGivesExactlyOneResult) {
    start();
    const int rounds = scaled(1000);
    Bus bus = connect();
    bus.subscribe();
    std::mt19937 random(1);
    // The window follows the race, so that on any machine the cancel lands on both sides of the exit.
    std::chrono::microseconds window = 4ms;
    std::map<Id, std::string> first_result;
    std::map<std::string, int> results;
    for (int round = 0; round < rounds; ++round) {
        const Id id = bus.submit({"sh", "-c", "echo >>ran.$CGJOB_ID"}, {{"cwd", work_folder()}}).at(0);
        std::this_thread::sleep_for(window * (random() % 100) / 100);
        ASSERT_EQ(bus.call("Cancel", "t", id).error, "");
        Json job;
        await("the job to finish",
              [&] { return (job = bus.call("Get", "t", id).at(0)).at("state") == "finished"; });
        first_result[id] = job.at("result");
        ++results[job.at("result")];
        window = job.at("result") == "success" ? window * 9 / 10 : std::min(window * 11 / 10 + 1us, 50'000us);
    }
    EXPECT_THAT(results, ElementsAre(::testing::Key("cancelled"), ::testing::Key("success")));

    // Signals may trail replies, so the last job's ending is waited for.
    await("the last event", [&] {
        const Json signals = bus.signals("Events");
        return !signals.empty() && signals.back().at(0).back().at(0) == bus.call("Overview", "u", 1).at(2);
    });
    std::map<Id, int> endings;
    for (const Json& signal : bus.signals("Events")) {
        for (const Json& event : signal.at(0)) endings[event.at(2)] += event.at(4) == "finished" ? 1 : 0;
    }
    for (const Json& job : all_jobs()) {
        const Id id = job.at("id");
        EXPECT_EQ(job.at("result"), first_result.at(id));
        EXPECT_EQ(endings[id], 1) << job;
        const auto runs = lines_of(read_marker("ran." + str(id))).size();
        EXPECT_TRUE(runs == 1 || (runs == 0 && job.at("result") == "cancelled"))
            << runs << " runs of " << job;
    }
    EXPECT_THAT(children_of(keeper_pid()), IsEmpty());
}

}  // namespace
}  // namespace cgjob::test
