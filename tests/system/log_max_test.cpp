#include <algorithm>

#include "support/sanitized.hpp"
#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(LogMax, Instance::system);

// Whether this is `whole`, in order, with a true marker for each part that is missing. As `whole` has no
// newline, each marker is on a line of its own.
::testing::AssertionResult accounts_for(const std::string& seen, std::string_view whole) {
    const std::string_view marker = "[cgjob: ";
    std::size_t position = 0;
    for (const std::string& line : lines_of(seen + "\n")) {
        if (line.starts_with(marker)) {
            position += std::stoull(line.substr(marker.size()));
            continue;
        }
        if (position > whole.size() || !whole.substr(position).starts_with(line))
            return ::testing::AssertionFailure() << "the bytes from " << position << " on are not the job's";
        position += line.size();
    }
    if (position == whole.size()) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "it ends at " << position << " of " << whole.size();
}

std::string spaced_numbers(int count) {
    std::string text = numbered_lines(count);
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
}

TEST_P(LogMax, KeepsTheStartAndTheEndAndMarksTheGap) {
    start();
    // With the result, in a file, and in a file that was replaced on the way.
    for (const int lines : {1000, 20'000, 1'000'000}) {
        const std::string whole = numbered_lines(lines);
        const Id id = submit(fmt::format("seq {}", lines), {"--log-max", "1000"});
        finished(id);
        const Outcome log = cgjob({"log", str(id)});
        EXPECT_EQ(log.out, whole.substr(0, 500) + whole.substr(whole.size() - 500));
        EXPECT_THAT(log.err,
                    EndsWith(fmt::format("[cgjob: {} bytes left out by --log-max]\n", whole.size() - 1000)));
        EXPECT_EQ(must({"log", "-n", "1", str(id)}), fmt::format("{}\n", lines));
    }
    EXPECT_TRUE(eventually([&] { return bytes_under(state_folder() / "output") < 2200; }));
}

TEST_P(LogMax, LeavesOutputThatFitsAsItIs) {
    start();
    const Id id = submit("echo out; echo err >&2", {"--log-max", "8"});
    finished(id);
    const Outcome log = cgjob({"log", str(id)});
    EXPECT_EQ(log.out, "out\n");
    EXPECT_EQ(log.err, "err\n");
}

TEST_P(LogMax, BoundsTheDiskAndTheMemoryWhileTheJobRuns) {
    start();
    const Id id =
        submit("echo first; head -c 100M /dev/zero; echo last; : >written; " + kForever, {"--log-max", "1M"});
    await_marker("written");
    EXPECT_TRUE(eventually([&] { return must({"log", str(id)}).ends_with("last\n"); }));
    EXPECT_TRUE(must({"log", str(id)}).starts_with("first\n"));
    EXPECT_LT(bytes_under(state_folder() / "output"), 3 << 20);
    EXPECT_LT(peak_memory_kib(keeper_pid()), (sanitized() ? 96 : 32) << 10);
}

TEST_P(LogMax, AFollowerThatFallsBehindRepeatsNothingAndIsToldWhatItMissed) {
    start();
    const Id id = submit("count() { seq $@ | tr '\\n' ' '; }; count 1000; " + kUntilGo + "count 1001 1000000",
                         {"--log-max", "64K"});
    Process eager(command({"sh", "-c", "exec cgjob log -f 1 2>&1"}));
    Process late(command({"sh", "-c", "exec cgjob log -f 1 2>&1"}));
    await("both to follow", [&] { return eager.out() == spaced_numbers(1000) && late.out() == eager.out(); });
    late.signal(SIGSTOP);
    go();
    finished(id);
    late.signal(SIGCONT);

    const std::string whole = spaced_numbers(1'000'000);
    EXPECT_TRUE(accounts_for(eager.wait().out, whole));
    const std::string seen_late = late.wait().out;
    EXPECT_THAT(seen_late, HasSubstr("left out"));
    EXPECT_TRUE(accounts_for(seen_late, whole));
    EXPECT_TRUE(
        accounts_for(shell("seq 1000000 | tr '\\n' ' ' | cgjob run --log-max 64K -- cat 2>&1").out, whole));
}

}  // namespace
}  // namespace cgjob::test
