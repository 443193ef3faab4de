#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

class QuotaTest : public UsersTest {
protected:
    void TearDown() override {
        print_log_if_failed();
        small_disk_.reset();
        wipe();
    }

    void use_small_disk() { small_disk_.emplace("tmpfs", state_folder(), "size=64m,mode=700"); }
    std::string refusal_of(const std::string& caller) const {
        return connect(caller).submit({"true"}, {{"hold", "yes"}}).error;
    }
    // A writer whose pipe is not being read sleeps in the kernel, and has written no more.
    bool stands_still_while_bob_works(Id writer) const {
        const auto written = [&] {
            return lines_of(read_file(fmt::format("/proc/{}/io", show(writer).at("pid").dump()))).at(1);
        };
        const std::string before = written();
        EXPECT_TRUE(run_as("bob", "seq 100000").out == numbered_lines(100000));
        must_as("bob", {"clean"});
        return written() == before;
    }

private:
    std::optional<Mount> small_disk_;
};

CGJOB_SUITE_OF(Quota, QuotaTest, Instance::system);

TEST_P(Quota, MaxQueuedCountsOneUsersUnfinishedJobs) {
    start(4, "[users]\nmax-queued = 3");
    const Id running = submit_as("alice", kForever);
    EXPECT_EQ(refusal_of("alice"), "");
    EXPECT_TRUE(refused(cgjob_as("alice", {"map", "--detach", "--", "true"}, "1\n2\n"), "max-queued"));
    EXPECT_TRUE(refused(
        cgjob_as("alice", {"apply", "--dry-run", "-"}, "jobs.a.command = 'true'\njobs.b.command = 'true'"),
        "max-queued"));
    EXPECT_EQ(all_jobs().size(), 2);
    EXPECT_EQ(refusal_of("alice"), "");
    EXPECT_EQ(refusal_of("alice"), "LimitExceeded");
    crash_daemon();
    EXPECT_EQ(refusal_of("alice"), "LimitExceeded");

    EXPECT_EQ(refusal_of("bob"), "");
    for (int job = 0; job < 4; ++job) EXPECT_EQ(refusal_of("root"), "");
    must_as("alice", {"cancel", str(running)});
    EXPECT_EQ(refusal_of("alice"), "");
    EXPECT_TRUE(refused(cgjob_as("alice", {"retry", str(running)}), "max-queued"));
}

TEST_P(Quota, MaxRunningHoldsAcrossQueuesAndLeavesSlotsToOthers) {
    start(4, "[queues.other]\nslots = 4\n[users]\nmax-running = 1");
    const Id first = submit_as("alice", kForever);
    in_state(first, "running");
    const Id second = submit_as("alice", kForever, {"--queue", "other"});
    restart();
    for (const char* owner : {"bob", "root", "root"}) in_state(submit_as(owner, kForever), "running");
    EXPECT_TRUE(has(show(second), {{"state", "queued"}, {"reason", "slots"}}));

    must_as("alice", {"cancel", str(first)});
    in_state(second, "running");
    const Id third = submit_as("alice", kForever);
    await_reason(third, "slots");
    configure(4, "[queues.other]\nslots = 4\n[users]\nmax-running = 2");
    must({"reload"});
    in_state(third, "running");
}

TEST_P(Quota, PastMaxBytesAUserWaitsUntilTheyCleanAndLosesNoOutput) {
    start(4, "[users]\nmax-bytes = \"64M\"");
    const Id large = submit_as("alice", "head -c 60M /dev/zero");
    finished(large);
    const Id later = submit_as("alice", "true", {"--hold"});
    const Id writer = submit_as("alice", "exec seq 6000000");
    await("alice to be past her limit", [&] { return refusal_of("alice") == "LimitExceeded"; });
    must_as("alice", {"release", str(later)});
    await_reason(later, "disk");
    EXPECT_TRUE(eventually([&] { return stands_still_while_bob_works(writer); }));

    restart();
    EXPECT_EQ(refusal_of("alice"), "LimitExceeded");
    EXPECT_TRUE(stands_still_while_bob_works(writer));
    EXPECT_TRUE(has(show(later), {{"reason", "disk"}}));

    must_as("alice", {"clean", str(large)});
    EXPECT_TRUE(has(finished(later), {{"result", "success"}}));
    EXPECT_TRUE(has(finished(writer), {{"result", "success"}}));
    EXPECT_TRUE(exited(shell(fmt::format("cgjob log {} | cmp - <(seq 6000000)", writer)), 0));
}

TEST_P(Quota, MaxBytesCountsCommandsAndEnvironmentsAndSparesRoot) {
    start(4, "[users]\nmax-bytes = \"1M\"");
    const auto accepted_of_twenty = [&](const std::string& caller, bool as_variable) {
        Bus bus = connect(caller);
        int accepted = 0;
        for (char letter = 'a'; letter < 'a' + 20; ++letter) {
            const std::string text(100'000, letter);
            const Reply reply = bus.submit({"true", as_variable ? "" : text},
                                           {{"hold", "yes"}, {"env", "A=" + (as_variable ? text : "")}});
            EXPECT_THAT(reply.error, AnyOf("", "LimitExceeded"));
            accepted += reply.error.empty() ? 1 : 0;
        }
        return accepted;
    };
    EXPECT_THAT(accepted_of_twenty("alice", false), AnyOf(10, 11));
    EXPECT_THAT(accepted_of_twenty("bob", true), AnyOf(10, 11));
    EXPECT_EQ(accepted_of_twenty("root", true), 20);

    must_as("bob", {"cancel", "--all"});
    must_as("bob", {"clean", "--all"});
    EXPECT_THAT(accepted_of_twenty("bob", true), AnyOf(10, 11));
}

TEST_P(Quota, ByDefaultOneUserCannotFillTheDiskForAll) {
    use_small_disk();
    start();
    const Id writer = submit_as("alice", "exec yes");
    std::string refusal;
    await("alice to be refused", [&] { return !(refusal = refusal_of("alice")).empty(); });
    EXPECT_EQ(refusal, "LimitExceeded");
    EXPECT_TRUE(eventually([&] { return stands_still_while_bob_works(writer); }));
    EXPECT_GT(fs::space(state_folder()).available, 16 << 20);

    must_as("alice", {"cancel", "--all"});
    must_as("alice", {"clean", "--all"});
    EXPECT_TRUE(eventually([&] { return run_as("alice", "true").status == 0; }));
}

}  // namespace
}  // namespace cgjob::test
