// What is a cluster queue's own: its options, its refusals, its users and its spool.
#include "system/support/cluster.hpp"
#include "system/support/tmux.hpp"

namespace cgjob::test {
namespace {

CGJOB_CLUSTER_SUITE(ClusterQueue);
CGJOB_RUN_AS(Slurm, ClusterQueue, Instance::system);
CGJOB_CLUSTER_SUITE(ClusterOwner);
CGJOB_RUN_AS(Slurm, ClusterOwner, Instance::user, Instance::standalone);

const std::string kClosed = "partition = \"closed\"\n";
const Words kInWork = {"--queue", "work"};

std::size_t agent_count() {
    return lines_of(run({{"pgrep", "--exact", "cgjob-agent"}}).out).size();
}

TEST_P(ClusterQueue, MapsOptionsToSlurmsAndShowsWhyAJobWaits) {
    start(kClosed + "account = \"lab\"\nsbatch-args = [\"--comment=a b\", \"--time=5\"]");
    const Id id = submit_as(
        "alice", "true",
        kInWork + Words{"--memory", "100M", "--cpu-quota", "150%", "--timeout", "61min", "--nice", "7"});
    await("Slurm's reason", [&] { return show(id).at("slurm_reason") == "PartitionDown"; });
    const Json job = show(id);
    EXPECT_EQ(job.at("state"), "queued");
    EXPECT_THAT(job.at("waiting_for"), HasSubstr("PartitionDown"));
    EXPECT_EQ(slurm_field(job.at("slurm_id"), "%u %P %a %k %m %c %l %y"),
              "alice closed lab a b 100M 2 1:01:00 7");
    EXPECT_THAT(must({"show", str(id)}), AllOf(HasSubstr(job.at("slurm_id")), HasSubstr("PartitionDown")));
    must({"cancel", str(id)});
    EXPECT_EQ(show(id).at("result"), "cancelled");
    await_tidy();
}

TEST_P(ClusterQueue, GetsGpusFromSlurmAndTakesNothingOfThisMachine) {
    start("[resources.gpu]\nitems = [\"7\"]\nenv = \"CUDA_VISIBLE_DEVICES\"");
    RunnerTest::submit_running(kForever, {"--resource", "gpu"});
    const Outcome outcome = run_job({"--resource", "gpu", "--env", "CUDA_VISIBLE_DEVICES=5"},
                                    {"sh", "-c", "echo $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES"});
    EXPECT_EQ(outcome.out, "n2 0\n");
}

TEST_P(ClusterQueue, RefusesByNameWhatItHasNoEquivalentOf) {
    start("[resources.disk]\ncount = 1");
    const std::vector<Words> options = {
        {"--tasks", "5"}, {"--scope"}, {"--sd-notify"}, {"--log-max", "1M"}, {"--resource", "disk"}};
    for (const Words& option : options) {
        const std::string name = option.at(0).substr(2);
        EXPECT_TRUE(refused(cgjob(Words{"submit"} + kInWork + option + Words{"true"}), name));
        EXPECT_TRUE(refused(cgjob(Words{"queue", "set", "work"} + option), name));
    }
    EXPECT_TRUE(refused(cgjob({"run", "--queue", "work", "cat"}, "input"), "--stdin FILE"));
    EXPECT_TRUE(refused(cgjob({"queue", "set", "other", "--executor", "slurm"}), "needs a spool"));
    EXPECT_TRUE(refused(cgjob({"queue", "pause", "--freeze", "work"}), "freeze"));
    const Id scoped = RunnerTest::submit("true", {"--hold", "--scope"});
    EXPECT_TRUE(refused(cgjob({"edit", str(scoped), "--queue", "work"}), "scope"));
    const Id running = submit_running(kForever);
    EXPECT_TRUE(refused(cgjob({"pause", str(running)}), "Slurm"));
    EXPECT_THAT(cgjob({"pause", "--all"}).err, HasSubstr("no selected job could be paused"));
    EXPECT_TRUE(refused(cgjob({"edit", str(running), "--timeout", "1h"}), "Slurm"));
    EXPECT_EQ(all_jobs().size(), 2);
}

TEST_P(ClusterQueue, MixesWithLocalJobsInAGraph) {
    start();
    write_file(marker("graph.toml"), R"(
        [jobs.before]
        command = "echo before ${SLURMD_NODENAME:-here} >>runs"
        [jobs.middle]
        command = "echo middle ${SLURMD_NODENAME:+there} >>runs"
        queue = "work"
        after-ok = ["before"]
        [jobs.after]
        command = "echo after ${SLURMD_NODENAME:-here} >>runs"
        after-ok = ["middle"])");
    must({"apply", "graph.toml"});
    await_all_finished();
    EXPECT_EQ(read_marker("runs"), "before here\nmiddle there\nafter here\n");
    EXPECT_TRUE(all_jobs({"--name", "after"}).at(0).at("slurm_id").is_null());
}

TEST_P(ClusterQueue, MovesAJobWithItsQueueButNeverByAChangeOfSettings) {
    start();
    const std::string where = "echo ${SLURMD_NODENAME:+there}";
    const Id sent = RunnerTest::submit(where, {"--hold"});
    const Id fetched = submit(where, {"--hold"});
    const Id stranded = submit(": >ran", {"--hold"});
    must({"edit", str(sent), "--queue", "work"});
    must({"edit", str(fetched), "--queue", "default"});
    must({"release", str(sent), str(fetched)});
    EXPECT_EQ(must({"log", "-f", str(sent)}), "there\n");
    EXPECT_EQ(must({"log", "-f", str(fetched)}), "\n");
    must({"queue", "set", "work", "--executor", "local"});
    must({"release", str(stranded)});
    EXPECT_EQ(result_of(stranded), "spawn-failed");
    EXPECT_FALSE(marked("ran"));
}

TEST_P(ClusterQueue, KeepsToItsCapAndListsAllJobsWithOneCall) {
    start(kClosed + "slots = 5");
    submit_batch(3, "true");
    await_field(1, "slurm_id");
    submit_batch(30, "true");
    await_field(5, "slurm_id");
    EXPECT_EQ(show(6).at("reason"), "slots");
    const Stopwatch stopwatch;
    const std::size_t before = calls_of("squeue").size();
    await("four more listings", [&] { return calls_of("squeue").size() >= before + 4; });
    EXPECT_GE(stopwatch.elapsed(), 3 * 300ms);
    EXPECT_THAT(calls_of("squeue").back(), ContainsRegex("--name=cgjob-[0-9a-f]+,cgjob-[0-9a-f]+$"));
    EXPECT_EQ(lines_of(slurm({"squeue", "--noheader", "--array"})).size(), 5);
    must({"cancel", "1-33"});
    await_tidy();
}

TEST_P(ClusterQueue, SplitsABatchThatIsAboveTheSitesArraySize) {
    start();
    submit_batch(14, "echo $0 >>runs");
    EXPECT_TRUE(exited(cgjob({"wait", "--all"}), 0));
    EXPECT_THAT(lines_of(read_marker("runs")), UnorderedElementsAreArray(lines_of(numbered_lines(14))));
    await_tidy();
}

TEST_P(ClusterQueue, RunsEverythingAsTheOwnerAndKeepsTheSpoolPrivate) {
    start();
    const Id id =
        submit_as("alice", "id -un; id -Gn; " + kUntilGo, kInWork + Words{"--env", "SECRET=hunter2"});
    in_state(id, "running");
    EXPECT_THAT(lines_of(read_marker("calls")), Each(AllOf(StartsWith("alice "), Not(HasSubstr("hunter2")))));
    // A client that is being started has its agent's name.
    EXPECT_THAT(lines_of(output_of({{"ps", "--no-headers", "-o", "user", "-C", "cgjob-agent,cgjob-shim"}})),
                AllOf(Each("alice"), ::testing::SizeIs(::testing::Ge(3))));
    EXPECT_THAT(files_containing("/var/spool/slurm/controller", "hunter2"), IsEmpty());
    EXPECT_EQ(slurm({"scontrol", "write", "batch_script", show(id).at("slurm_id"), "-"}),
              "#!/bin/sh\nexec \"$1\" \"$2\" \"${SLURM_ARRAY_TASK_ID:-0}\"\n");
    const fs::path spec = files_containing(spool(), "hunter2").at(0);
    EXPECT_THAT(run(command_as("bob", {"cat", spec})).err, HasSubstr("Permission denied"));
    EXPECT_TRUE(Json::parse(must_as("bob", {"show", "--json", str(id)})).at("slurm_id").is_null());
    const Id bobs = submit_as("bob", "id -un", kInWork);
    EXPECT_EQ(must({"log", "-f", str(bobs)}), "bob\n");
    go();
    EXPECT_THAT(must({"log", "-f", str(id)}), AllOf(StartsWith("alice\n"), HasSubstr("lab")));
}

TEST_P(ClusterQueue, SaysWhatIsWrongWithTheSite) {
    start();
    const auto failure_with = [&](const Words& settings) {
        must(Words{"queue", "set", "work"} + settings);
        const Json job = finished(submit(": >ran"));
        must({"queue", "reset", "work"});
        EXPECT_EQ(job.at("result"), "spawn-failed") << job;
        return job.value("detail", "");
    };
    EXPECT_THAT(failure_with({"--partition", "nowhere"}), HasSubstr("invalid partition specified: nowhere"));
    EXPECT_THAT(failure_with({"--sbatch-args=--frob=1"}), HasSubstr("unrecognized option"));
    EXPECT_THAT(failure_with({"--spool", "/no/spool"}), HasSubstr("/no/spool: No such file"));
    EXPECT_THAT(failure_with({"--spool", work_folder()}), HasSubstr("chmod +t"));
    EXPECT_THAT(failure_with({"--shim", "/no/shim"}), HasSubstr("/no/shim: not found"));
    drop_in("cgjob.service", "[Service]\nEnvironment=PATH=/no/slurm");
    await_tidy();
    restart();
    EXPECT_THAT(failure_with({"--slots", "1"}), HasSubstr("slurm-client"));
    EXPECT_FALSE(marked("ran"));
    await_tidy();
}

TEST_P(ClusterQueue, ReadsAJobThatVanishedOrWasEndedBehindItsBackAsInterrupted) {
    start();
    const Id ended = submit_ready("trap 'exit 0' TERM; : >ready; sleep 1000 & wait");
    slurm({"scancel", show(ended).at("slurm_id")});
    EXPECT_EQ(result_of(ended), "interrupted");
    EXPECT_THAT(show(ended).at("detail"), HasSubstr("CANCELLED"));

    const Id lost =
        submit("echo $CGJOB_ATTEMPT >>runs; [ $CGJOB_ATTEMPT = 2 ] || kill -KILL $PPID", {"--rerunnable"});
    EXPECT_EQ(result_of(lost), "success");
    EXPECT_EQ(read_marker("runs"), "1\n2\n");

    must({"queue", "set", "work", "--partition", "closed"});
    const Id waiting = submit("true");
    await("it to be released", [&] { return show(waiting).at("slurm_reason") == "PartitionDown"; });
    stop();
    slurm({"scancel", "--partition", "closed"});
    await(
        "Slurm to forget it",
        [] {
            return slurm({"squeue", "--noheader", "--states=all"}).empty();
        },
        120s);
    launch();
    EXPECT_EQ(result_of(waiting), "interrupted");
    EXPECT_EQ(show(waiting).at("detail"), "it vanished from Slurm before it started");
}

TEST_P(ClusterQueue, RunsAnAttemptOnceThoughSlurmStartsItTwice) {
    start();
    const Id id = submit_running("echo run >>runs; " + kUntilGo);
    const fs::path folder = fs::directory_iterator(spool())->path();
    const Outcome second = run({{"/usr/libexec/cgjob/cgjob-shim", folder, "0"}});
    EXPECT_TRUE(refused(second, "started or cancelled before"));
    go();
    EXPECT_EQ(result_of(id), "success");
    EXPECT_EQ(read_marker("runs"), "run\n");
}

TEST_P(ClusterQueue, NeverRunsAJobThatWasCancelledDuringItsSubmission) {
    start();
    for (const char* step : {"before-sbatch", "after-sbatch", "before-scontrol"}) {
        hold_up(step);
        const Id first = submit_batch(2, "echo $CGJOB_ID >>runs");
        await_held_up(step);
        must({"cancel", str(first)});
        let_pass(step);
        EXPECT_EQ(result_of(first + 1), "success");
    }
    await_tidy();
    EXPECT_EQ(read_marker("runs"), "2\n4\n6\n");
}

TEST_P(ClusterQueue, GoesOnWhileSlurmsClientsOrTheSpoolHang) {
    start();
    const Id id = submit_running(kUntilGo + "echo done");
    hold_up("before-squeue");
    await_held_up("before-squeue");
    go();
    EXPECT_EQ(must({"log", "-f", str(id)}), "done\n");
    let_pass("before-squeue");
    await_tidy();

    // Opening a pipe that nobody writes hangs as a lost file server does.
    const Id stuck = submit_running(kForever);
    const fs::path news = files_containing(spool(), "sleep 1000").at(0).replace_extension("news");
    output_of({{"mkfifo", news.string() + ".pipe"}});
    fs::rename(news.string() + ".pipe", news);
    EXPECT_TRUE(exited(RunnerTest::run_job("true"), 0));
    EXPECT_TRUE(exited(cgjob_in_background({"cancel", "--now", str(stuck)}).wait(2 * patience()), 0));
    EXPECT_THAT(show(stuck).at("detail"), HasSubstr("the spool does not answer"));
    stop();
    EXPECT_EQ(agent_count(), 0);
}

TEST_P(ClusterQueue, KeepsNewJobsAndSignalsWaitingWhileTheSpoolIsAway) {
    start();
    const Id running =
        submit_ready("trap 'exit 0' USR1; : >ready; sleep 1000 & wait", {"--leftovers", "kill"});
    const fs::path away = spool().string() + ".away";
    fs::rename(spool(), away);
    must({"signal", "--main", "USR1", str(running)});
    const Id later = submit("true");
    EXPECT_THAT(await_field(later, "detail"), HasSubstr("is missing"));
    await_field(running, "detail");
    fs::rename(away, spool());
    EXPECT_EQ(result_of(later), "success");
    EXPECT_EQ(result_of(running), "success");
}

TEST_P(ClusterQueue, RunsAnArrayWhoseOutputIsLargerThanTheSpool) {
    const Mount small("tmpfs", spool(), "size=10M,mode=1777");
    start();
    const Id first = submit_batch(3, "until [ -e go$CGJOB_ID ]; do sleep 0.02; done; head -c 8M /dev/zero");
    for (Id id = first; id < first + 3; ++id) {
        write_file(marker("go" + str(id)), "");
        EXPECT_EQ(result_of(id), "success");
        EXPECT_EQ(must({"log", str(id)}).size(), 8 << 20);
    }
    await_tidy();
}

TEST_P(ClusterQueue, HasSlurmsReasonShownByTopAndIsNoFaultToTheDoctor) {
    Runner::start(4, fmt::format("executor = 'slurm'\nspool = '{}'\npoll-interval = '300ms'\n{}",
                                 spool().string(), kClosed));
    hold_up("before-sbatch");
    RunnerTest::submit("true");
    const Tmux top(command({}), "cgjob top", 160);
    ASSERT_TRUE(top.shows(HasSubstr("being submitted")));
    let_pass("before-sbatch");
    EXPECT_TRUE(top.shows(HasSubstr("PartitionDown")));
    EXPECT_THAT(cgjob_in_background({"doctor"}).wait(2 * patience()).out,
                ContainsRegex("skipped +trial job"));
}

TEST_P(ClusterQueue, OutlivesTheKeeperAndItsAgents) {
    start();
    const Id id = submit_running(kUntilGo + "echo done");
    crash_keeper();
    go();
    EXPECT_EQ(result_of(id), "success");
    EXPECT_EQ(must({"log", str(id)}), "done\n");
}

TEST_P(ClusterQueue, LeavesOutputInTheSpoolWhileItsUserMayStoreNoMore) {
    start("[users]\nmax-bytes = \"1M\"");
    const Id id = submit_as("alice", "head -c 6000000 /dev/zero", kInWork);
    EXPECT_THAT(await_field(id, "detail"), HasSubstr("waits in the spool"));
    EXPECT_LT(bytes_under(state_folder() / "output"), 3'000'000);
    configure(4, work_queue());
    must({"reload"});
    EXPECT_EQ(result_of(id), "success");
    EXPECT_EQ(must({"log", str(id)}).size(), 6'000'000);
}

TEST_P(ClusterQueue, IsNeitherWaitedForNorInterruptedByAnyStop) {
    start("slots = 1");
    const Id running = submit_running(kUntilGo);
    const Id queued = submit("true");
    for (const char* mode : {"drain", "interrupt"}) {
        must({"shutdown", "--mode", mode});
        await_stopped();
        launch();
        EXPECT_EQ(show(running).at("state"), "running");
    }
    go();
    EXPECT_EQ(result_of(running), "success");
    EXPECT_EQ(result_of(queued), "success");
}

TEST_P(ClusterOwner, MakesASpoolAtHomeAndIsAtRestOnceAllIsDone) {
    Runner::start(4, work_queue({}, "~/spool-test"));
    const fs::path home_spool = fs::path(standalone() ? "/root" : "/home/alice") / "spool-test";
    EXPECT_EQ(run_job({"--rm"}, {"id", "-un"}).out, user() + "\n");
    await("the agents to leave", [] { return agent_count() == 0; });
    EXPECT_TRUE(fs::is_empty(home_spool));
    fs::remove(home_spool);
    const auto switches = [&] { return process_status(daemon_pid(), "voluntary_ctxt_switches"); };
    await("the daemon to sleep for longer than a poll", [&] {
        const std::string before = switches();
        return !eventually([&] { return switches() != before; }, 1s);
    });
    stop();
    EXPECT_EQ(output_of({{"sqlite3", state_folder() / "store.db",
                          "SELECT count(*) FROM cluster_arrays; SELECT count(*) FROM cluster_attempts"}}),
              "0\n0\n");
}

}  // namespace
}  // namespace cgjob::test
