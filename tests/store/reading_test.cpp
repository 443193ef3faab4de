#include "store/store_test_base.hpp"

namespace cgjob::store::reading_test {

using test::is_error;
using test::thrown_by;

class Selection : public test::StoreTest {
protected:
    Selection() {
        submit_many(1, {{"name", {"x"}}});
        submit_many(4, {{"name", {"x"}}, {"queue", {"q"}}});
        submit_many(2, {{"rm", {"true"}}});
        run(1);
        run(2, 1);
        start(3);
        assign(4);
        run(6);
    }

    std::optional<Error> missing(const OptionTexts& selector) {
        return thrown_by([&] { require_named_jobs(store().database(), must(resolve_selector(selector))); });
    }
};

TEST_F(Selection, ByIdsIsInOrderWithoutRepeats) {
    EXPECT_EQ(selected({{"ids", {"7", "3-4", "1", "2-3", "50-60"}}}), (Ids{1, 2, 3, 4, 7}));
}

TEST_F(Selection, ByEachPartAlone) {
    EXPECT_EQ(selected({{"queue", {"q"}}}), (Ids{2, 3, 4, 5}));
    EXPECT_EQ(selected({{"name", {"x"}}}), (Ids{1, 2, 3, 4, 5}));
    EXPECT_EQ(selected({{"batch", {"2"}}}), (Ids{6, 7}));
    EXPECT_EQ(selected({{"state", {"queued"}}}), (Ids{4, 5, 7}));
    EXPECT_EQ(selected({{"state", {"running,finished"}}}), (Ids{1, 2, 3, 6}));
    EXPECT_EQ(selected({{"result", {"success"}}}), (Ids{1, 6}));
}

TEST_F(Selection, IsNarrowedByEveryPart) {
    EXPECT_EQ(selected({{"name", {"x"}}, {"queue", {"default"}}}), Ids{1});
    EXPECT_EQ(selected({{"batch", {"1"}}, {"ids", {"1-4"}}, {"state", {"queued"}}}), Ids{4});
    EXPECT_EQ(selected({{"state", {"running"}}, {"result", {"success"}}}), Ids{});
}

TEST_F(Selection, ThatMatchesNothingIsNeverEverything) {
    for (const char* part : {"name", "queue", "batch", "ids"}) EXPECT_EQ(selected({{part, {"99"}}}), Ids{});
    EXPECT_EQ(selected({{"name", {""}}}), Ids{});
}

TEST_F(Selection, GoesOnAfterAnId) {
    EXPECT_EQ(selected({}, 5), (Ids{6, 7}));
    EXPECT_EQ(selected({}, UINT64_MAX), Ids{});
}

TEST_F(Selection, NamesAJobOrBatchThatIsNotThere) {
    EXPECT_FALSE(missing({{"ids", {"1", "7-99"}}, {"batch", {"2"}}}));
    EXPECT_TRUE(is_error(missing({{"ids", {"1", "8"}}}), Errc::no_such_job, "no job 8"));
    EXPECT_TRUE(is_error(missing({{"ids", {"8-9"}}}), Errc::no_such_job, "from 8 to 9"));
    EXPECT_TRUE(is_error(missing({{"batch", {"3"}}}), Errc::no_such_job, "no batch 3"));
}

TEST_F(Selection, OfExpendableJobsWaitsUntilTheyFinish) {
    EXPECT_EQ(expendable_jobs(store().database()), std::vector{JobId{6}});
}

TEST_F(Selection, ForAnOverviewPutsActiveJobsFirstAndFillsItsRoom) {
    EXPECT_EQ(overview_jobs(store().database(), 2), (std::vector{JobId{3}, JobId{4}}));
    for (std::size_t limit = 0; limit < 10; ++limit) {
        EXPECT_EQ(overview_jobs(store().database(), limit).size(), std::min<std::size_t>(limit, 7));
    }
}

class Events : public test::StoreTest {
protected:
    Words told(std::uint64_t since, std::size_t limit = 100) {
        Words lines;
        for (const JobEvent& event : store().events().after(since, limit)) {
            lines.push_back(fmt::format("{} {} {}", event.number, name_of(event.kind), event.job));
        }
        return lines;
    }
};

TEST_F(Events, AreNumberedWithoutGapsAcrossARestart) {
    submit_many(2);
    commit_and_close();
    run(2, 1);
    erase({2});
    EXPECT_EQ(told(0),
              (Words{"1 submitted 1", "2 submitted 2", "3 started 2", "4 finished 2", "5 removed 2"}));
    EXPECT_EQ(store().events().after(3, 1).at(0).result, Result::failure);
    EXPECT_EQ(told(5), Words{});
    EXPECT_EQ(told(UINT64_MAX), Words{});
}

TEST_F(Events, CanBeReadFromTheMiddleOfABatch) {
    submit_many(1);
    submit_many(1000);
    run(1);
    EXPECT_EQ(told(500, 2), (Words{"501 submitted 501", "502 submitted 502"}));
    EXPECT_EQ(told(1000, 2), (Words{"1001 submitted 1001", "1002 started 1"}));
}

TEST_F(Events, ThatWereErasedAreAnErrorAndNeverAGap) {
    submit_many(1);
    run(1);
    submit_many(11'000);
    erase({1});
    EXPECT_TRUE(is_error(thrown_by([&] { told(2); }), Errc::events_expired));
    EXPECT_EQ(told(3, 1), Words{"4 submitted 2"});
    EXPECT_EQ(told(0, 1), Words{"4 submitted 2"});
}

}  // namespace cgjob::store::reading_test
