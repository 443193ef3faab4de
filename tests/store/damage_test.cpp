#include "cgjob/core/packed.hpp"
#include "cgjob/store/salvage.hpp"
#include "store/store_test_base.hpp"

namespace cgjob::store::damage_test {

using test::bytes_of;
using test::is_error;
using test::put_bytes;
using test::thrown_by;

constexpr std::size_t page = 4096;
constexpr std::uint64_t job_count = 400;
constexpr std::uint64_t finished_count = 20;

class DamagedStore : public test::StoreTest {
protected:
    static Words command(std::uint64_t id) { return {fmt::format("job-{}-", id), std::string(200, 'x')}; }

    DamagedStore() {
        std::vector<Words> commands;
        for (std::uint64_t id = 1; id <= job_count; ++id) commands.push_back(command(id));
        submit(commands, {{"environment", {"MARK=environment"}}});
        for (std::uint64_t id = 1; id <= finished_count; ++id) run(id, 3, fmt::format("output-{}-", id));
        commit_and_close();
    }

    void spoil_page_with(const std::string& marker) const {
        std::string bytes = bytes_of(path);
        put_bytes(path, bytes.replace(bytes.find(marker) / page * page, page, page, '\x55'));
    }

    void expect_refused(Errc code) {
        const std::string before = bytes_of(path);
        EXPECT_TRUE(is_error(thrown_by([&] { store(); }), code, path));
        close();
        EXPECT_TRUE(bytes_of(path) == before) << "the file was changed";
    }

    // Returns how many jobs are left, each of which must be as it was submitted.
    std::uint64_t refuse_and_salvage(JobId highest_seen = {}) {
        expect_refused(Errc::bad_store);
        const std::string damaged = bytes_of(path);
        const Salvaged salvaged = salvage(path, highest_seen, now);
        EXPECT_TRUE(bytes_of(salvaged.damaged_copy) == damaged) << "the damaged file was not kept";
        const Ids ids = selected();
        EXPECT_EQ(salvaged.jobs, ids.size());
        for (const auto id : ids) {
            EXPECT_EQ(job(id).argv.words, command(id));
            EXPECT_TRUE(id > finished_count || job(id).result == Result::failure) << id;
        }
        for (const auto& [id, ticket] : recovered().queued) {
            EXPECT_EQ(unpack(store().launch_for({JobId{id}, 1}, {}).environment).at(0), "MARK=environment");
        }
        EXPECT_GT(store().next_job().value, job_count);
        return ids.size();
    }
};

TEST_F(DamagedStore, FromANewerReleaseIsNeitherOpenedNorSalvaged) {
    store().database().execute(fmt::format("PRAGMA user_version = {}", schema_version() + 1));
    close();
    expect_refused(Errc::newer_store);
    EXPECT_TRUE(is_error(thrown_by([&] { salvage(path, {}, now); }), Errc::newer_store));
    expect_refused(Errc::newer_store);
}

TEST_F(DamagedStore, ThatIsSomeOtherDatabaseIsRefused) {
    std::filesystem::remove(path);
    Database(path, true).execute("CREATE TABLE recipes(name)");
    expect_refused(Errc::bad_store);
}

TEST_F(DamagedStore, WithoutItsHeaderIsSalvagedWhole) {
    put_bytes(path, bytes_of(path).replace(0, 100, 100, '\0'));
    EXPECT_EQ(refuse_and_salvage(), job_count);
    EXPECT_EQ(output(7).frames, "output-7-");
    EXPECT_EQ(recovered().queued.size(), job_count - finished_count);
}

TEST_F(DamagedStore, WithoutAMiddlePageLosesOnlyTheJobsOnIt) {
    spoil_page_with("job-200-");
    EXPECT_GE(refuse_and_salvage(), job_count - page / 200);
    EXPECT_EQ(selected({{"ids", {"1", "200", "400"}}}), (Ids{1, 400}));
}

TEST_F(DamagedStore, WithoutAJobFailsThoseThatNeededItAndNoOthers) {
    run(210);
    erase({210});
    for (const char* cause : {"209", "210", "100-150,300-400"}) {
        submit({command(store().next_job().value)},
               {{"after-ok", {cause}}, {"environment", {"MARK=environment"}}});
    }
    commit_and_close();
    spoil_page_with("job-209-");
    refuse_and_salvage();

    std::vector<bool> failed;
    store().recover([&](const Event& told) {
        if (const auto* depends = std::get_if<event::Depends>(&told))
            failed.push_back(depends->failed.has_value());
    });
    EXPECT_EQ(failed, (std::vector{true, false, false}));
}

TEST_F(DamagedStore, ThatIsCutShortKeepsTheJobsBeforeTheCut) {
    std::filesystem::resize_file(path, bytes_of(path).find("job-300-") / page * page);
    const auto left = refuse_and_salvage();
    EXPECT_GE(left, 300 - page / 200);
    EXPECT_LT(left, 300U);
}

TEST_F(DamagedStore, ThatIsEmptyIsNotTakenForANewOne) {
    std::filesystem::resize_file(path, 0);
    EXPECT_EQ(refuse_and_salvage(JobId{job_count}), 0U);
}

TEST_F(DamagedStore, WithoutItsCountersStillReusesNoId) {
    spoil_page_with("next_job");
    EXPECT_EQ(refuse_and_salvage(), job_count);
    EXPECT_EQ(submit_many(2).batch, 2U);
}

TEST_F(DamagedStore, WithoutAnEnvironmentDoesNotRunTheJobsThatHadIt) {
    spoil_page_with("MARK=environment");
    EXPECT_EQ(refuse_and_salvage(), job_count);
    EXPECT_EQ(selected({{"result", {"interrupted"}}}).size(), job_count - finished_count);
}

TEST_F(DamagedStore, WithoutAJobsOutputSaysSoAndNeverShowsAnothers) {
    spoil_page_with("output-1-");
    EXPECT_EQ(refuse_and_salvage(), job_count);
    run(finished_count + 1, 0, "another's");
    EXPECT_EQ(output(1).frames, "");
    EXPECT_NE(job(1).detail.value_or("").find("output was lost"), std::string::npos);
}

}  // namespace cgjob::store::damage_test
