#include <random>

#include "support/sanitized.hpp"
#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

std::string random_bytes(std::size_t size) {
    std::mt19937 random(size);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
}

CGJOB_SUITE(OutputStreams, CGJOB_ALL_INSTANCES);

TEST_P(OutputStreams, StayApartEvenWhenReopenedByName) {
    start();
    const Outcome live = run_job("echo a; echo x >/dev/stderr; echo b >/dev/stdout; printf y >&2");
    for (const Outcome& outcome : {live, cgjob({"log", "1"})}) {
        EXPECT_EQ(outcome.out, "a\nb\n");
        EXPECT_EQ(outcome.err, "x\ny");
    }
}

TEST_P(OutputStreams, RunWorksInTheMiddleOfAPipeline) {
    start();
    ASSERT_TRUE(exited(shell("seq 300000 | gzip >f.gz"), 0));
    const std::string pipeline =
        R"(zcat f.gz | {} sort | head -n 3; echo "${{PIPESTATUS[0]}} ${{PIPESTATUS[2]}}")";
    const Outcome plain = shell(fmt::format(fmt::runtime(pipeline), ""));
    const Outcome queued = shell(fmt::format(fmt::runtime(pipeline), "cgjob run --"));
    EXPECT_EQ(plain.out, "1\n10\n100\n0 0\n");
    EXPECT_EQ(queued.out, plain.out);
    EXPECT_EQ(queued.err, "");
}

CGJOB_SUITE(Output, Instance::system);

TEST_P(Output, BinaryComesBackExactAtEverySize) {
    start();
    for (const std::size_t size : {0, 1, 16383, 16384, 16385, 65536, 3'000'001}) {
        const std::string bytes = random_bytes(size);
        write_file(marker("bytes"), bytes);
        EXPECT_TRUE(must({"run", "--", "cat", "bytes"}) == bytes) << size;
        EXPECT_TRUE(must({"log", "last"}) == bytes) << size;
    }
}

TEST_P(Output, TwoGibibytesComeBackExactWhileMemoryStaysFlat) {
    start();
    const auto memory_kib = [&] { return peak_memory_kib(daemon_pid()) + peak_memory_kib(keeper_pid()); };
    const long before = memory_kib();
    // A block of odd size, so that a chunk that is lost, repeated or moved shifts all that follows.
    write_file(marker("block"), random_bytes((8 << 20) + 1));
    write_file(marker("produce"), "for i in $(seq 256); do cat block; done");

    // The limit on address space holds the client to the same standard.
    const std::string cap =
        sanitized() ? "export ASAN_OPTIONS=hard_rss_limit_mb=500; " : "ulimit -v 500000; ";
    const Outcome compared = shell(cap +
                                       "cgjob run -- sh produce | cmp - <(sh produce) && "
                                       "cgjob log 1 | cmp - <(sh produce)",
                                   10 * patience());
    EXPECT_TRUE(exited(compared, 0));
    EXPECT_LT(memory_kib() - before, 16 << 10);
}

TEST_P(Output, IsReplayedInArrivalOrder) {
    start();
    const Id id =
        submit("echo 1; until [ -e second ]; do sleep 0.02; done; echo 2 >&2; " + kUntilGo + "echo 3");
    await("the first line", [&] { return cgjob({"log", str(id)}).out == "1\n"; });
    write_file(marker("second"), "");
    await("the second line", [&] { return cgjob({"log", str(id)}).err == "2\n"; });
    go();
    finished(id);
    EXPECT_EQ(shell("cgjob log 1 2>&1").out, "1\n2\n3\n");
}

TEST_P(Output, CanBeFollowedFromTheMomentAnIdExists) {
    start(1);
    const Id blocker = submit_running(kForever);
    const Id id = submit("printf early; " + kUntilGo + "echo ' late'");
    Process follower = cgjob_in_background({"log", "-f", str(id)});
    EXPECT_EQ(must({"log", str(id)}), "");

    must({"cancel", str(blocker)});
    EXPECT_TRUE(eventually([&] { return follower.out() == "early"; }));
    go();
    EXPECT_EQ(follower.wait().out, "early late\n");
}

TEST_P(Output, FollowingAnInstantJobMissesNothing) {
    start();
    EXPECT_EQ(
        shell("for i in $(seq 100); do cgjob log -f $(cgjob submit -- echo $i); done", 3 * patience()).out,
        numbered_lines(100));
}

TEST_P(Output, LogCanShowTheLastLinesAlone) {
    start();
    finished(submit("seq 50000"));
    EXPECT_EQ(must({"log", "-n", "2", "1"}), "49999\n50000\n");
}

TEST_P(Output, CostsASilentJobNoFile) {
    start();
    const Id id = submit_running(kUntilGo);
    EXPECT_FALSE(fs::exists(state_folder() / "output/1.1"));
    go();
    finished(id);
    EXPECT_FALSE(fs::exists(state_folder() / "output/1.1"));
    finished(submit("seq 50000"));
    EXPECT_TRUE(fs::exists(state_folder() / "output/2.1"));
}

}  // namespace
}  // namespace cgjob::test
