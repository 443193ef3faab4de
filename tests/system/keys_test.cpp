#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Keys, SchedulingTest, Instance::system);

TEST_P(Keys, GiveTheSameIdUntilTheJobIsCleanedAndRefuseAnotherCommand) {
    start();
    const Id id = submit(kSignIn, {"--key", "k"});
    finished(id);
    restart();
    EXPECT_EQ(submit(kSignIn, {"--key", "k"}), id);
    EXPECT_EQ(connect().submit({"sh", "-c", kSignIn}, {{"key", "k"}}).at(0), id);
    EXPECT_TRUE(refused(cgjob({"submit", "--key", "k", "--", "false"}), "different command"));
    EXPECT_EQ(connect().submit({"false"}, {{"key", "k"}}).error, "KeyConflict");
    must({"clean"});
    finished(submit(kSignIn, {"--key", "k"}));
    EXPECT_EQ(order(), "1\n2\n");
}

TEST_P(Keys, RunAndMapReplayWhatHasFinishedAlready) {
    start();
    for (int round = 0; round < 2; ++round) {
        const Outcome ran = run_job("echo out; echo err >&2; exit 3", {"--key", "one"});
        EXPECT_TRUE(exited(ran, 3));
        EXPECT_EQ(ran.out + ran.err, "out\nerr\n");
        EXPECT_EQ(must({"map", "-k", "--key", "many", "--", "echo"}, "a\nb\n"), "a\nb\n");
    }
    EXPECT_TRUE(refused(cgjob({"map", "--key", "many", "--", "echo"}, "a\nc\n"), "different command"));
    EXPECT_EQ(all_jobs().size(), 3);
}

TEST_P(Keys, ABatchThatIsPartlyErasedKeepsItsIdsAndNeverPassesForASuccess) {
    start();
    const Words map = {"map", "--key", "k"};
    const Words command = {"--", "test", "{}", "=", "2"};
    EXPECT_TRUE(exited(cgjob(map + command, "1\n2\n3\n"), 1));
    must({"clean", "--result", "failure"});
    EXPECT_TRUE(refused(cgjob(map + command, "1\n2\n3\n"), "cgjob clean --batch 1"));
    EXPECT_EQ(must(map + Words{"--detach"} + command, "1\n2\n3\n"), "1\n2\n3\n");
    must({"clean", "--batch", "1"});
    EXPECT_EQ(must(map + Words{"--detach"} + command, "1\n2\n3\n"), "4\n5\n6\n");
}

TEST_P(Keys, AnInterruptCancelsOnlyForTheRunThatSubmittedTheJob) {
    start();
    const Words words = {"run", "--key", "k", "--", "sh", "-c", "echo begun; " + kForever};
    Process owner = cgjob_in_background(words);
    await("the owner's output", [&] { return owner.out() == "begun\n"; });
    Process guest = cgjob_in_background(words);
    await("the guest's output", [&] { return guest.out() == "begun\n"; });
    guest.signal(SIGINT);
    EXPECT_TRUE(refused(guest.wait(), "goes on"));
    EXPECT_TRUE(has(show(1), {{"state", "running"}}));
    owner.signal(SIGINT);
    EXPECT_TRUE(exited(owner.wait(), 143));
    EXPECT_EQ(results(), Json({"cancelled"}));
}

CGJOB_SUITE_OF(Singletons, SchedulingTest, Instance::system);

TEST_P(Singletons, StoreNothingAndExit75WhileOneIsUnfinished) {
    start();
    const Id id = submit("true", {"--singleton", "backup", "--hold"});
    restart();
    for (const char* verb : {"submit", "run", "map"})
        EXPECT_TRUE(exited(cgjob({verb, "--singleton", "backup", "--", "echo"}, "line\n"), 75));
    EXPECT_EQ(connect().submit({"true"}, {{"singleton", "backup"}}).error, "SingletonBusy");
    EXPECT_EQ(all_jobs().size(), 1);
    EXPECT_TRUE(exited(run_job("true", {"--singleton", "other"}), 0));
    must({"release", str(id)});
    finished(id);
    EXPECT_TRUE(exited(run_job("true", {"--singleton", "backup"}), 0));
}

TEST_P(Singletons, OfManySubmittedAtOnceOneIsStored) {
    start();
    shell("for i in $(seq 12); do cgjob submit --singleton s --hold -- true & done; wait");
    EXPECT_EQ(all_jobs().size(), 1);
}

}  // namespace
}  // namespace cgjob::test
