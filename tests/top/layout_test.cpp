#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cgjob/cli/batch_pace.hpp"
#include "cgjob/cli/columns.hpp"
#include "cgjob/core/output_format.hpp"
#include "cgjob/top/output_tail.hpp"
#include "cgjob/top/picture.hpp"

namespace cgjob::test {
namespace {

using ::testing::ElementsAre;

JobRecord job_that_ran(std::uint64_t id, Duration from, std::optional<Duration> to) {
    JobRecord job{.id = {id},
                  .name = "名前の長い仕事",
                  .queue = "default",
                  .argv = {{"echo", "e\u0301\n"}},
                  .state = JobState::running,
                  .started_at = WallTime(from)};
    if (!to) return job;
    job.state = JobState::finished;
    job.result = Result::success;
    job.finished_at = WallTime(*to);
    return job;
}

TEST(Widths, WideCharactersAreNeverSplitAndMarksStayWithTheirLetter) {
    EXPECT_EQ(cli::width_of("a日e\u0301"), 4);
    EXPECT_EQ(cli::cut_to("日本語", 6), "日本語");
    EXPECT_EQ(cli::cut_to("日本語", 4), "日…");
    EXPECT_EQ(cli::cut_to("e\u0301xy", 2), "e\u0301…");
    EXPECT_THAT(cli::wrapped("one two immeasurable x", 7), ElementsAre("one two", "immeasurable", "x"));
}

TEST(Columns, AreCutThenLeftOutAsTheRoomShrinks) {
    const cli::Column columns[] = {{"ID", true},
                                   {.heading = "DULL", .dispensable = 1},
                                   {.heading = "SPARE", .dispensable = 2},
                                   {.heading = "TEXT", .least = 4}};
    const cli::Row row = {{"7"}, {"-", cli::Tone::faint}, {"日本"}, {"abcdefgh"}};
    const auto in = [&](std::optional<std::size_t> room) {
        cli::Layout layout(columns, room);
        layout.admit(std::span(&row, 1));
        return cli::rendered(layout.line(row), false);
    };
    EXPECT_EQ(in(std::nullopt), " 7  -     日本   abcdefgh\n");
    EXPECT_EQ(in(80), " 7  日本   abcdefgh\n");
    EXPECT_EQ(in(16), " 7  日本   abcd…\n");
    EXPECT_EQ(in(14), " 7  abcdefgh\n");
    EXPECT_EQ(in(6), " 7  a…\n");
}

TEST(TimeLeft, FollowsThePaceAndLeavesOutIdleTime) {
    const auto left = [](const std::vector<JobRecord>& sample, std::uint64_t unfinished, Duration now) {
        return cli::time_left(sample, unfinished, WallTime(now));
    };
    EXPECT_EQ(left({job_that_ran(1, 0s, {})}, 5, 9s), std::nullopt);
    // Two at a time, with an hour's pause.
    EXPECT_EQ(left({job_that_ran(1, 0s, 10s), job_that_ran(2, 0s, 10s), job_that_ran(3, 1h, 1h + 10s),
                    job_that_ran(4, 1h, 1h + 10s)},
                   6, 2h),
              30s);
    // The last job is not sped up by the free slots.
    EXPECT_EQ(left({job_that_ran(1, 0s, 10s), job_that_ran(2, 0s, 10s), job_that_ran(3, 10s, {})}, 1, 12s),
              8s);
}

TEST(Sparklines, ScaleToThePeakButNotBelowTheLeastScale) {
    EXPECT_EQ(top::sparkline({0, 0.45, 1}, 5, 1), "  ▁▄█");
    EXPECT_EQ(top::sparkline({0.01, 0.02}, 2, 1), "▁▁");
    EXPECT_EQ(top::sparkline({90, 1, 7}, 2, 1), "▂█");
    EXPECT_EQ(top::sparkline({0}, 1, 0), "▁");

    top::Trend trend;
    trend.add(MonoTime(50s), 10s, 5s, 100);
    EXPECT_FALSE(trend.is_due(MonoTime(50s + 100ms)));
    trend.add(MonoTime(52s), 12s, 9s, std::nullopt);
    EXPECT_THAT(trend.cores(), ElementsAre(0.5, 2));
}

TEST(TopScene, TheSelectionFollowsItsJob) {
    top::Scene scene;
    scene.take({.jobs = {job_that_ran(1, 0s, {}), job_that_ran(2, 0s, {})}});
    scene.take({.jobs = {job_that_ran(1, 0s, 1s), job_that_ran(2, 0s, {})}});
    EXPECT_EQ(scene.selected(), &scene.snapshot().jobs.back());
    EXPECT_EQ(scene.selected()->id, JobId{1});
}

TEST(TopPicture, FitsEveryScreen) {
    top::Scene scene;
    scene.take({.queues = std::vector<QueueLoad>(40, {"行列", 2, 1, 7}),
                .jobs = {job_that_ran(1, 0s, {}), job_that_ran(2, 0s, 1s), {.id = {3}}}});
    scene.output = "日本語\n" + std::string(500, 'x');
    for (std::size_t lines = 1; lines < 30; lines += 2) {
        for (std::size_t columns = 1; columns < 130; columns += 7) {
            const top::Picture picture = top::compose(scene, {columns, lines}, WallTime(5s));
            ASSERT_EQ(picture.lines.size(), lines);
            for (const cli::Line& line : picture.lines)
                ASSERT_LE(cli::width_of(cli::rendered(line, false)) - 1, columns);
        }
    }
}

TEST(TopOutput, HopsToTheEndAndMarksAGap) {
    const auto frame = [](const std::string& payload) {
        std::string header(frame_header_size, '\0');
        write_frame_header(header.data(), {Stream::out, payload.size()});
        return header + payload;
    };
    std::string frames;
    for (int count = 0; count < 3000; ++count) frames += frame(std::string(5000, 'x') + '\n');
    top::OutputTail tail;
    tail.open(sys::memory_file(frames + frame("head\n") + gap_frame(99) + frame("tail\n") +
                               frame("cut short").substr(0, 7)));
    EXPECT_FALSE(tail.advance());
    ASSERT_TRUE(tail.advance());
    EXPECT_THAT(top::output_lines(tail.read(), 4), ElementsAre("head", "[…]", "tail", "cut"));
}

}  // namespace
}  // namespace cgjob::test
