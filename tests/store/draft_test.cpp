#include "cgjob/store/lookups.hpp"
#include "store/store_test_base.hpp"

namespace cgjob::test {
namespace {

// Job 1, and a draft of the ids 2 to 11 with six of its jobs written.
class Drafts : public StoreTest {
protected:
    Drafts() {
        store().meter().enable();
        submit_many(1);
        const OptionTexts options = {{"key", {"k"}}, {"singleton", {"s"}}};
        const store::JobGroup group{.spec = {.options = options, .uid = uid},
                                    .options = must(resolve_options(job_options(), options))};
        held_before = store().meter().totals();
        draft = store().begin_draft({.groups = {group}, .is_batch = true, .uid = uid, .token = "t"}, 10, now);
        extend(6);
    }

    void extend(int count) {
        store().extend(*draft, [&](const auto& add) {
            for (int made = 0; made < count; ++made) add(Words{"true"});
        });
    }

    std::map<std::uint32_t, std::uint64_t> held_before;
    std::shared_ptr<store::Draft> draft;
};

TEST_F(Drafts, AreFoundByNoReader) {
    store::Database& database = store().database();
    EXPECT_EQ(store::last_job(database), JobId{1});
    submit_many(1);

    EXPECT_EQ(selected(), (Ids{1, 12}));
    EXPECT_EQ(selected({{"state", {"queued"}}}), (Ids{1, 12}));
    EXPECT_EQ(store::overview_jobs(database, 20), (std::vector{JobId{1}, JobId{12}}));
    EXPECT_FALSE(store::read_job(database, JobId{3}));
    EXPECT_TRUE(is_error(thrown_by([&] { output(3); }), Errc::no_such_job, "3"));
    EXPECT_TRUE(is_error(thrown_by([&] {
                             store::require_named_jobs(database, {.ids = {{JobId{2}, JobId{11}}}});
                         }),
                         Errc::no_such_job, "from 2 to 11"));
    EXPECT_FALSE(store().receipt_for(uid, "t"));
    EXPECT_EQ(recovered().queued.size(), 2);
    EXPECT_FALSE(store().discard_abandoned(100));
}

TEST_F(Drafts, AreWholeOncePublished) {
    const auto later = submit_many(2);
    extend(4);
    const auto receipt = store().publish(*draft, now, [](const Event&) {});
    draft.reset();

    EXPECT_FALSE(store().discard_abandoned(100));
    EXPECT_EQ(receipt.ids(), (IdRange{JobId{2}, JobId{11}}));
    EXPECT_NE(receipt.batch, later.batch);
    EXPECT_EQ(selected({{"batch", {"1"}}}).size(), 10);
    EXPECT_EQ(store().receipt_for(uid, "t").value().count, 10);
}

TEST_F(Drafts, LeaveNothingAfterACrash) {
    commit_and_close();
    store().meter().enable();
    ASSERT_TRUE(store().discard_abandoned(4));
    EXPECT_FALSE(store::find_keyed(store().database(), uid, "k"));
    EXPECT_FALSE(store::find_singleton(store().database(), uid, "s"));
    while (store().discard_abandoned(4)) {
    }

    EXPECT_EQ(store().database().value<int>("SELECT count(*) FROM jobs"), 1);
    EXPECT_EQ(store().database().value<int>("SELECT count(*) FROM specs"), 1);
    EXPECT_TRUE(store::drafted_ids(store().database()).empty());
    EXPECT_EQ(store().meter().totals(), held_before);
}

}  // namespace
}  // namespace cgjob::test
