#include <fstream>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

class LastingFaultTest : public RunnerTest {
protected:
    fs::path store() const { return state_folder() / "store.db"; }
    std::string sql(const std::string& statement) const {
        return output_of(command({"sqlite3", store(), statement}));
    }

    // Starts a runner that must exit with 78 and stay down, having said all of these things.
    void expect_refusal_to_start(const Words& phrases) const {
        std::string said;
        if (standalone()) {
            const Outcome outcome = run(command({"cgjobd", "--standalone"}));
            EXPECT_TRUE(exited(outcome, 78));
            said = outcome.err;
        } else {
            EXPECT_NE(systemctl({"start", "cgjob"}).status, 0);
            EXPECT_EQ(unit_property("ExecMainStatus"), "78");
            EXPECT_EQ(unit_property("SubState"), "failed");
            EXPECT_EQ(unit_property("NRestarts"), "0");
        }
        said += runner_log();
        for (const auto& phrase : phrases) EXPECT_THAT(said, HasSubstr(phrase));
    }

    void overwrite_store(std::uintmax_t offset, std::size_t size) const {
        std::fstream file(store(), std::ios::in | std::ios::out | std::ios::binary);
        file.seekp(static_cast<std::streamoff>(offset)) << std::string(size, '\xa5');
    }

    std::vector<fs::path> damaged_stores() const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::directory_iterator(state_folder())) {
            if (entry.path().extension().string().starts_with(".damaged-")) found.push_back(entry.path());
        }
        return found;
    }

    Outcome salvage() const { return run(command({"cgjobd", "--salvage", "--" + name_of(instance())})); }
};

CGJOB_SUITE_OF(LastingFault, LastingFaultTest, CGJOB_ALL_INSTANCES);

TEST_P(LastingFault, AnInvalidConfigWithNoEarlierGoodOne) {
    write_file(config_file(), "[stop]\n\nmode = \"gently\"\n");
    expect_refusal_to_start({config_file().string() + ":3", "drain"});
    EXPECT_TRUE(refused(cgjob({"submit", "--", "true"})));
}

TEST_P(LastingFault, AStoreFromANewerReleaseIsLeftUntouched) {
    start();
    finished(submit("true"));
    stop();
    ASSERT_GE(std::stoi(sql("PRAGMA user_version")), 1);
    sql("PRAGMA user_version = 9999");
    const std::string before = read_file(store());

    expect_refusal_to_start({store(), "newer"});
    EXPECT_TRUE(read_file(store()) == before);
}

TEST_P(LastingFault, AStoreThatIsNoDatabaseIsKept) {
    start();
    stop();
    overwrite_store(0, fs::file_size(store()));
    const std::string before = read_file(store());

    expect_refusal_to_start({store(), "--salvage"});
    EXPECT_TRUE(read_file(store()) == before);

    ASSERT_TRUE(exited(salvage(), 0));
    ASSERT_EQ(damaged_stores().size(), 1);
    EXPECT_TRUE(read_file(damaged_stores().at(0)) == before);
    launch();
    EXPECT_TRUE(exited(run_job("true"), 0));
}

CGJOB_SUITE_OF(Store, LastingFaultTest, Instance::system);

TEST_P(Store, SalvageKeepsWhatCanBeReadAndRunsNothingAgain) {
    constexpr int kJobs = 500;
    start();
    must({"map", "--", "sh", "-c", "echo >>ran", "job"}, numbered_lines(kJobs));
    stop();
    // One page in the middle of the table that takes the most pages.
    const auto page = std::stoul(sql(R"(
        SELECT pageno FROM dbstat WHERE pagetype = 'leaf' AND name = (
            SELECT name FROM dbstat WHERE name LIKE 'job%' AND name IN (SELECT tbl_name FROM sqlite_schema)
            GROUP BY name ORDER BY count(*) DESC LIMIT 1)
        ORDER BY path LIMIT 1 OFFSET 2)"));
    const auto page_size = std::stoul(sql("PRAGMA page_size"));
    overwrite_store((page - 1) * page_size, page_size);

    expect_refusal_to_start({"--salvage"});
    ASSERT_TRUE(exited(salvage(), 0));
    launch();

    const Json jobs = all_jobs();
    EXPECT_GT(jobs.size(), kJobs * 3 / 4);
    EXPECT_EQ(jobs.back().at("id"), kJobs);
    EXPECT_GT(submit("true"), kJobs);
    await_all_finished();
    EXPECT_EQ(read_marker("ran").size(), kJobs);
}

TEST_P(Store, SalvagedWithoutAJobsOptionsShowsItAndRefusesToRunItAgain) {
    for (const char* table : {"environments", "specs"}) {
        SCOPED_TRACE(table);
        start();
        const Id id = submit("true", {"--hold"});
        stop();
        const auto page =
            std::stoul(sql(fmt::format("SELECT rootpage FROM sqlite_schema WHERE name = '{}'", table)));
        const auto page_size = std::stoul(sql("PRAGMA page_size"));
        overwrite_store((page - 1) * page_size, page_size);
        for (const auto& earlier : damaged_stores()) fs::remove(earlier);
        ASSERT_TRUE(exited(salvage(), 0));
        launch();

        EXPECT_TRUE(exited(run_job("true"), 0));
        EXPECT_THAT(must({"show", str(id)}), HasSubstr("interrupted"));
        EXPECT_TRUE(refused(cgjob({"retry", str(id)}), "lost its options"));
        EXPECT_TRUE(refused(cgjob({"edit", str(id), "--timeout", "1h"}), "finished"));
        must({"clean", "--all"});
        stop();
    }
}

TEST_P(Store, IsNotSalvagedFromUnderARunningDaemon) {
    start();
    finished(submit("true"));
    EXPECT_NE(salvage().status, 0);
    EXPECT_THAT(damaged_stores(), IsEmpty());
    EXPECT_EQ(all_jobs().size(), 1);
}

TEST_P(Store, AdmitsNothingIfItsStateCannotBePublished) {
    drop_in("cgjob.service",
            "[Service]\nRestart=no\nExecStart=\n"
            "ExecStart=/usr/bin/env NOTIFY_SOCKET=/run/nobody-listens /usr/bin/cgjobd --system");
    Process starting(command({"systemctl", "start", "cgjob"}));
    const Stopwatch stopwatch;
    while (starting.running() && stopwatch.elapsed() < 2s) ASSERT_NE(connect().submit({"true"}).error, "");
    EXPECT_THAT(runner_log(), ContainsRegex("cgjobd.*(notif|publish|NOTIFY)"));
}

CGJOB_SUITE(StateFolder, CGJOB_ALL_INSTANCES);

TEST_P(StateFolder, IsPrivateAndLockedByOneDaemon) {
    start();
    EXPECT_EQ(fs::status(state_folder()).permissions(), fs::perms::owner_all);
    const pid_t daemon = daemon_pid();
    const Outcome second = run(command({"cgjobd", "--" + name_of(instance())}));
    EXPECT_NE(second.status, 0);
    EXPECT_THAT(second.err, HasSubstr("already"));
    EXPECT_EQ(daemon_pid(), daemon);
    EXPECT_TRUE(exited(run_job("true"), 0));
}

}  // namespace
}  // namespace cgjob::test
