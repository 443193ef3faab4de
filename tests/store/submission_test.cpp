#include "cgjob/core/packed.hpp"
#include "store/store_test_base.hpp"

namespace cgjob::store::submission_test {

using test::is_error;
using test::thrown_by;
using Submissions = test::StoreTest;
using Recovery = test::StoreTest;
using Erasure = test::StoreTest;

int occurrences(const std::string& word, const std::string& bytes) {
    int count = 0;
    for (auto at = bytes.find(word); at != std::string::npos; at = bytes.find(word, at + 1)) ++count;
    return count;
}

TEST_F(Submissions, ComeBackByteForByte) {
    const Words argv = {"echo", "", "caf\xe9", "'\"\n\x1b"};
    submit({argv}, {{"cwd", {"/\xff=x"}}, {"name", {"día"}}, {"environment", {"A=\xfe"}}});
    commit_and_close();
    EXPECT_EQ(job(1).argv.words, argv);
    EXPECT_EQ(job(1).cwd.bytes, "/\xff=x");
    EXPECT_EQ(job(1).name, "día");
    EXPECT_EQ(job(1).submitted_at, now);
    const Launch launch = store().launch_for({JobId{1}, 1}, {});
    EXPECT_EQ(unpack(launch.argv), argv);
    EXPECT_EQ(unpack(launch.environment), (Words{"A=\xfe", "CGJOB_ID=1", "CGJOB_ATTEMPT=1"}));
}

TEST_F(Submissions, AreStoredAllOrNoneAndSpareTheRestOfTheTransaction) {
    const OptionTexts options = {{"name", {"second"}}};
    submit_many(1);
    const auto refused = thrown_by([&] { submit({{"true"}, {"true"}, {""}}, options, "token"); });
    EXPECT_TRUE(is_error(refused, Errc::invalid_argument, "empty"));
    EXPECT_EQ(submit_many(2, options).batch, 1U);
    commit_and_close();
    EXPECT_EQ(selected(), (Ids{1, 2, 3}));
    EXPECT_EQ(job(2).name, "second");
    EXPECT_FALSE(store().receipt_for(uid, "token"));
    EXPECT_EQ(store().events().last(), 3U);
}

TEST_F(Submissions, LeaveNothingIfTheyAreRolledBackOrNeverCommitted) {
    const OptionTexts options = {{"name", {"again"}}};
    submit({{"true"}}, options, "token");
    run(1);
    store().rollback();
    EXPECT_FALSE(store().receipt_for(uid, "token"));
    EXPECT_EQ(store().events().last(), 0U);
    EXPECT_EQ(store().finished_counts().at(0), 0U);
    EXPECT_EQ(submit_many(1, options).first, JobId{1});
    EXPECT_EQ(job(1).name, "again");
    close();
    EXPECT_EQ(selected(), Ids{});
}

TEST_F(Submissions, OfNoJobsUseNoNumbers) {
    EXPECT_EQ(submit_many(0).count, 0U);
    const Receipt receipt = submit_many(2);
    EXPECT_EQ(receipt.first, JobId{1});
    EXPECT_EQ(receipt.batch, 1U);
}

TEST_F(Submissions, ShareOneCopyOfAnEnvironment) {
    submit_many(500, {{"environment", {"SHARED=marker"}}});
    submit_many(1, {{"environment", {"SHARED=marker"}}, {"name", {"other"}}});
    commit_and_close();
    EXPECT_EQ(occurrences("SHARED=marker", test::bytes_of(path)), 1);
    for (const JobId id : {JobId{500}, JobId{501}}) {
        EXPECT_EQ(unpack(store().launch_for({id, 1}, {}).environment).at(0), "SHARED=marker");
    }
}

TEST_F(Submissions, AreFoundByTheirTokenOnlyByTheirOwnUserEvenOnceErased) {
    submit_many(1);
    submit({{"a"}, {"b"}}, {}, "token");
    run(2);
    run(3);
    erase({2, 3});
    commit_and_close();
    const Receipt receipt = store().receipt_for(uid, "token").value();
    EXPECT_EQ(receipt.ids(), (IdRange{JobId{2}, JobId{3}}));
    EXPECT_EQ(receipt.batch, 1U);
    EXPECT_FALSE(store().receipt_for(uid + 1, "token"));
    EXPECT_FALSE(store().receipt_for(uid, ""));
}

TEST_F(Submissions, NeverGetAnIdOrABatchNumberThatWasUsed) {
    submit_many(2);
    run(1);
    run(2);
    erase({1, 2});
    commit_and_close();
    const Receipt receipt = submit_many(2);
    EXPECT_EQ(receipt.first, JobId{3});
    EXPECT_EQ(receipt.batch, 2U);
    store().skip_ids_through(JobId{40});
    store().skip_ids_through(JobId{7});
    commit_and_close();
    EXPECT_EQ(submit_many(1).first, JobId{41});
}

TEST_F(Recovery, GivesBackEachUnfinishedJobAsItStood) {
    submit_many(6, {{"queue", {"q"}}, {"rerunnable", {"true"}}});
    submit_many(1, {{"rm", {"true"}}});
    run(1);
    assign(2);
    for (const int id : {3, 4, 5}) start(id);
    store().apply(change::CancelRequested{.job = JobId{4}, .request = CancelRequest::now}, now);
    store().apply(report::Signalled{.id = {JobId{4}, 1}, .at = now}, now);
    store().apply(change::AttemptEnded{.report = {.id = {JobId{5}, 1}}, .verdict = judge({})}, now);
    store().apply(change::Requeued{.after = {JobId{5}, 1}, .result = Result::interrupted, .reruns_left = 2},
                  now);
    commit_and_close();

    const auto [queued, active] = recovered();
    EXPECT_EQ(queued, (std::map<std::uint64_t, Ticket>{
                          {5,
                           {.queue = "q",
                            .attempts = 1,
                            .reruns_left = 2,
                            .rerunnable = true,
                            .retry = {.backoff = 1s},
                            .uid = uid}},
                          {6,
                           {.queue = "q",
                            .reruns_left = most_reruns,
                            .rerunnable = true,
                            .retry = {.backoff = 1s},
                            .uid = uid}},
                          {7, {.queue = "default", .rm = true, .retry = {.backoff = 1s}, .uid = uid}}}));
    ASSERT_EQ(active.size(), 3U);
    EXPECT_EQ(active.at(2).stage, ActiveAttempt::Stage::assigned);
    EXPECT_EQ(active.at(2).keeper, KeeperId{UINT64_MAX});
    EXPECT_EQ(active.at(3).stage, ActiveAttempt::Stage::running);
    EXPECT_EQ(active.at(3).cancel, CancelRequest::none);
    EXPECT_EQ(active.at(4).stage, ActiveAttempt::Stage::stopping);
    EXPECT_EQ(active.at(4).cancel, CancelRequest::now);
    EXPECT_EQ(job(5).pid, std::nullopt);
}

TEST_F(Recovery, TellsOfAWaitingBatchInOneEvent) {
    submit_many(1000);
    int events = 0;
    store().recover([&](const Event&) { ++events; });
    EXPECT_EQ(events, 1);
}

TEST_F(Erasure, TakesOnlyFinishedJobsAndKeepsWhatOthersShare) {
    submit_many(4, {{"environment", {"A=1"}}});
    run(1);
    run(2, 1, "kept");
    start(3);
    erase({1, 3, 4, 99});
    EXPECT_EQ(store().finished_counts().at(0), 0U);
    commit_and_close();
    EXPECT_EQ(selected({{"batch", {"1"}}}), (Ids{2, 3, 4}));
    EXPECT_EQ(output(2).frames, "kept");
    EXPECT_EQ(unpack(store().launch_for({JobId{4}, 1}, {}).environment).at(0), "A=1");
    EXPECT_TRUE(is_error(thrown_by([&] { output(1); }), Errc::no_such_job));
}

TEST_F(Erasure, CountsAJobOnceThoughItIsNamedTwice) {
    submit_many(2);
    run(1);
    run(2);
    erase({1, 1});
    EXPECT_EQ(store().finished_counts().at(0), 1U);
}

TEST_F(Erasure, LeavesNoByteOfACommandItsEnvironmentOrItsOutput) {
    submit({{"secret-command"}}, {{"environment", {"A=secret-variable"}}, {"env", {"B=secret-option"}}});
    run(1, 0, "secret-output");
    store().commit();
    const auto on_disk = [&] { return test::bytes_of(path) + test::bytes_of(path + "-wal"); };
    ASSERT_GE(occurrences("secret", on_disk()), 4);
    erase({1});
    store().commit();
    store().scrub();
    EXPECT_EQ(occurrences("secret", on_disk()), 0);
}

TEST_F(Erasure, DoesNotPassAnErasedJobsOptionsToTheNext) {
    submit_many(1, {{"cwd", {"/old"}}});
    ASSERT_EQ(store().launch_for({JobId{1}, 1}, {}).cwd, "/old");
    run(1);
    erase({1});
    submit_many(1, {{"cwd", {"/new"}}});
    EXPECT_EQ(store().launch_for({JobId{2}, 1}, {}).cwd, "/new");
}

}  // namespace cgjob::store::submission_test
