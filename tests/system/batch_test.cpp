#include <regex>

#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE_OF(Batches, SchedulingTest, Instance::system);

TEST_P(Batches, FillInEveryPlaceholderAnywhereInAWord) {
    start();
    EXPECT_EQ(must({"map", "-k", "--", "echo", "{#}:{}", "{.}.ogg", "to/{/}", "{/.}", "{{}}"},
                   "a.b/c.wav\nplain\n"),
              "1:a.b/c.wav a.b/c.ogg to/c.wav c {}\n2:plain plain.ogg to/plain plain {}\n");
}

TEST_P(Batches, TakeUntidyLinesAsCleanOnesAndNulEndedInputsExactly) {
    using namespace std::string_literals;
    start();
    const Words map = {"map", "-k", "--", "printf", "<%s>"};
    for (const char* input : {"a\r\nb c\r\n", "a\rb c\r",
                              "\xef\xbb\xbf"
                              "a\nb c\n",
                              "\na\n\n \t\r\nb c"})
        EXPECT_EQ(must(map, input), "<a><b c>");
    EXPECT_EQ(must({"map", "-0k", "--", "printf", "<%s>"}, " a\r\n\0\0\xff\0last"s),
              "< a\r\n><><\xff><last>");
    EXPECT_EQ(must(map, "\r\n\n"), "");
    EXPECT_TRUE(refused(cgjob(map, "a\0b\0"s), "-0"));
}

TEST_P(Batches, NeverRunAnInputUnderAShell) {
    start();
    const std::string inputs = "$(touch run)\n`touch run`\n'; touch run; '\n\"; touch run; \"\n* \\\n";
    for (const char* script :
         {"printf '%s\\n' {}", "printf '%s\\n' '{}'", "printf '%s\\n' \"{}\"", "printf '%s\\n'"})
        EXPECT_EQ(must({"map", "-k", "--shell", "--", script}, inputs), inputs);
    EXPECT_FALSE(marked("run"));
}

TEST_P(Batches, KeepOrderHoldsBackTheOutputOfJobsThatFinishEarly) {
    start();
    Process map =
        cgjob_in_background({"map", "-k", "--shell", "--", "[ {} != slow ] || { " + kUntilGo + "}; echo {}"},
                            "first\nslow\nlast\n");
    await("the first output", [&] { return !map.out().empty(); });
    finished(3);
    EXPECT_EQ(map.out(), "first\n");
    go();
    EXPECT_EQ(map.wait().out, "first\nslow\nlast\n");
}

TEST_P(Batches, TheirOwnCapIsStoredAndLeavesTheOtherSlotsFree) {
    start(4);
    must({"map", "-j2", "--detach", "--", "sleep", "1000"}, numbered_lines(4));
    in_state(2, "running");
    restart();
    EXPECT_TRUE(exited(run_job("true"), 0));
    EXPECT_EQ(waits(3, "slots"), "its batch runs 2 at a time");
    must({"cancel", "1"});
    in_state(3, "running");
    waits(4, "slots");
}

TEST_P(Batches, AHaltCancelsTheQueuedJobsAndLetsTheRunningOnesFinish) {
    start(2);
    Process map = cgjob_in_background({"map", "--halt-after", "2", "--", "sh", "-c", "{}"},
                                      kUntilGo + "\nfalse\ntrue\nfalse\ntrue\ntrue\n");
    await("the batch", [&] { return !all_jobs().empty(); });
    finished(6);
    go();
    const Outcome outcome = map.wait();
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_THAT(outcome.err,
                HasSubstr("2 success, 2 failure, 2 cancelled; --halt-after 2 cancelled the queued"));
    EXPECT_EQ(results(), Json({"success", "failure", "success", "failure", "cancelled", "cancelled"}));
}

TEST_P(Batches, TheBusTakesTheCapAndTheHaltAndARestartKeepsTheCountOfFailures) {
    start(4);
    const Reply reply = connect().call("SubmitBatch", "aasa{sv}", 4, 1, "false", 2, "sleep", "1000", 1,
                                       "false", 1, "true", 2, "batch-slots", "u", 1, "halt-after", "u", 2);
    ASSERT_EQ(reply.error, "");
    in_state(2, "running");
    restart();
    must({"cancel", "2"});
    await_all_finished();
    EXPECT_EQ(results(), Json({"failure", "cancelled", "failure", "cancelled"}));
}

TEST_P(Batches, AnInterruptCancelsTheBatchAndNoOtherJob) {
    start(3);
    const Id other = submit_running(kForever);
    Process map = cgjob_in_background({"map", "--", "sleep", "1000"}, numbered_lines(5));
    await("running jobs", [&] { return all_jobs({"--state", "running"}).size() == 3; });
    map.signal(SIGINT);
    EXPECT_TRUE(exited(map.wait(), 1));
    EXPECT_EQ(results({"--batch", "1"}), Json(5, "cancelled"));
    EXPECT_TRUE(has(show(other), {{"state", "running"}}));
}

TEST_P(Batches, KeepTheirOutputForASlowReaderThroughARestartThoughTheyAreToBeErased) {
    start();
    const Id unwatched = submit("true", {"--rm", "--hold"});
    Process pipeline(command({"bash", "-o", "pipefail", "-c",
                              "seq 5 | cgjob map --rm -- seq 1 1 {}00000 | { " + kUntilGo + "wc -l; }"}));
    await("the batch to finish", [&] { return all_jobs({"--state", "finished"}).size() == 5; });
    restart();
    must({"release", str(unwatched)});
    await("the jobs that nobody watches to be erased", [&] { return all_jobs().size() <= 5; });
    go();
    const Outcome outcome = pipeline.wait();
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_EQ(outcome.out, "1500000\n");
}

TEST_P(Batches, ATerminalGetsAProgressBarThatLeavesTheOutputWhole) {
    start(1);
    write_file(marker("inputs"), "echo one; false\nprintf tw\necho o\n" + kUntilGo + "echo three\n");
    Process terminal(command({"script", "-qec", "cgjob map -- sh -c {} <inputs", "/dev/null"}));
    const std::regex bar(R"(batch 1 \[#+ +\] 3/4  1 failed  [0-9.]+/(s|min)  [0-9.a-z ]+ left)");
    await("the bar", [&] { return std::regex_search(terminal.out(), bar); });
    go();
    // What stays on the screen: erasing takes all of the cursor's line.
    const std::string screen = std::regex_replace(terminal.wait().out, std::regex("[^\n]*\r\x1b\\[K"), "");
    const std::string visible = std::regex_replace(screen, std::regex("\r"), "");
    EXPECT_THAT(lines_of(visible),
                ElementsAre("one", "two", "three", StartsWith("cgjob: 4 jobs: 3 success, 1 failure")));

    EXPECT_EQ(cgjob({"map", "--", "true"}, "a\nb\n").err, "");
}

}  // namespace
}  // namespace cgjob::test
