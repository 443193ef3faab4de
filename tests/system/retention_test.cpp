#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

class RetentionTest : public RunnerTest {
protected:
    ::testing::AssertionResult comes_to_keep(const Json& ids) const {
        if (eventually([&] { return column(all_jobs(), "id") == ids; })) return ::testing::AssertionSuccess();
        return ::testing::AssertionFailure() << "it keeps " << column(all_jobs(), "id").dump();
    }
};

CGJOB_SUITE_OF(Retention, RetentionTest, Instance::system);

TEST_P(Retention, ACountKeepsTheLatestFinishedJobsAndAllOthers) {
    start(2, "[retention]\ncount = 2");
    submit_running(kForever);
    must({"map", "--", "true"}, numbered_lines(5));
    EXPECT_TRUE(comes_to_keep({1, 5, 6}));
}

TEST_P(Retention, AnAgeErasesAJobWithNothingElseHappening) {
    start(2, "[retention]\nage = \"1s\"");
    submit_running(kForever);
    const Stopwatch stopwatch;
    submit("true");
    EXPECT_TRUE(comes_to_keep(Json::array({1})));
    EXPECT_GE(stopwatch.elapsed(), 1s);
}

TEST_P(Retention, BytesBoundTheOutputOnDisk) {
    start(1, "[retention]\nbytes = \"2500K\"");
    for (int job = 0; job < 4; ++job) submit("head -c 1M /dev/zero");
    EXPECT_TRUE(comes_to_keep({3, 4}));
    EXPECT_TRUE(eventually([&] { return bytes_under(state_folder() / "output") <= 2500 << 10; }));
}

TEST_P(Retention, SparesAJobThatAnUnfinishedOneDependsOn) {
    start(1, "[retention]\ncount = 0");
    submit_running(kUntilGo);
    submit("true");
    const Id dependent = submit(": >ran", {"--after-ok", "1", "--hold"});
    go();
    EXPECT_TRUE(comes_to_keep({1, 3}));
    must({"release", str(dependent)});
    EXPECT_TRUE(comes_to_keep(Json::array()));
    EXPECT_TRUE(marked("ran"));
}

TEST_P(Retention, TheStoreShrinks) {
    start();
    ASSERT_TRUE(exited(shell("seq 500 | cgjob map -- sh -c 'head -c 12K /dev/zero' {} >/dev/null"), 0));
    // The reserve is room set aside for a full disk, and no part of the store.
    const auto stored = [&] {
        return bytes_under(state_folder()) - fs::file_size(state_folder() / "reserve");
    };
    ASSERT_GT(stored(), 6'000'000);
    configure(4, "[retention]\ncount = 1");
    must({"reload"});
    EXPECT_TRUE(eventually([&] { return stored() < 500'000; })) << stored();
    EXPECT_EQ(all_jobs().size(), 1);
}

}  // namespace
}  // namespace cgjob::test
