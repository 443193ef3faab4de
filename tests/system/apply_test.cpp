#include "system/support/scheduling.hpp"

namespace cgjob::test {
namespace {

class ApplyTest : public SchedulingTest {
protected:
    Outcome apply(const std::string& text, const Words& options = {}) const {
        write_file(marker("project/jobs.toml"), text);
        return cgjob(Words{"apply", "project/jobs.toml"} + options);
    }
};

CGJOB_SUITE_OF(Apply, ApplyTest, Instance::system);

const std::string kPipeline = R"([jobs.report]
command = "echo report >>../order"
after-ok = ["zip", "fetch"]
[jobs.zip]
command = "echo zip >>../order"
after-ok = "fetch"
[jobs.fetch]
command = "echo fetch >>../order"
hold = true
)";

TEST_P(Apply, StoresAGraphThatOutlastsARestartAndPrintsEachNameWithItsId) {
    start();
    EXPECT_EQ(apply(kPipeline).out, "3 report\n2 zip\n1 fetch\n");
    EXPECT_EQ(column(all_jobs({"--batch", "1"}), "name"), Json({"fetch", "zip", "report"}));
    restart();
    EXPECT_EQ(waits(3, "dependency"), "waits for jobs 1 and 2");
    must({"release", "--name", "fetch"});
    await_all_finished();
    EXPECT_EQ(order(), "fetch\nzip\nreport\n");
}

TEST_P(Apply, ADryRunChecksAndListsButStoresNothing) {
    start();
    EXPECT_THAT(apply(kPipeline, {"--dry-run"}).out, ContainsRegex("report +zip, fetch +'echo report"));
    EXPECT_TRUE(has(Json::parse(apply(kPipeline, {"--dry-run", "--json"}).out).at(0),
                    {{"name", "report"}, {"id", nullptr}}));
    EXPECT_TRUE(
        refused(apply(kPipeline + "queue = \"nowhere\"", {"--dry-run"}), "jobs.toml:7: job \"fetch\""));
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Apply, JobsGetTheSubmittersSurroundingsAndPathsFromTheFilesFolder) {
    start();
    write_file(marker("project/data/in.txt"), "input\n");
    write_file(marker("project/jobs.toml"), R"([defaults]
env = { A = "default", B = "default" }
[jobs.script]
command = "pwd; umask; echo $OWN $A $B"
env = ["B=job"]
[jobs.words]
command = ["sh", "-c", "pwd; umask; cat; echo \"$0\"", "$A *"]
cwd = "data"
stdin = "data/in.txt"
umask = "077"
)");
    ASSERT_TRUE(exited(shell("umask 027; OWN=mine cgjob apply --wait project/jobs.toml"), 0));
    EXPECT_EQ(must({"log", "--name", "script"}), marker("project").string() + "\n0027\nmine default job\n");
    EXPECT_EQ(must({"log", "--name", "words"}), marker("project/data").string() + "\n0077\ninput\n$A *\n");
}

TEST_P(Apply, ReachesEverySchedulingOption) {
    start(4, "[queues.slow]\n[resources.disk]\ncount = 2");
    const Id outside = submit("true", {"--hold"});
    const Outcome outcome = apply(R"([defaults]
command = ["sleep", "1000"]
[jobs]
holder = { resource = { disk = 2 }, queue = "slow", priority = 4 }
timed = { at = 2090-01-15T02:00:00Z, delay = "1h" }
flaky = { command = ["false"], retries = 1, backoff = "1h" }
later = { after-end = [1, "holder"] }
)");
    ASSERT_TRUE(exited(outcome, 0));
    EXPECT_TRUE(has(in_state(outside + 1, "running"),
                    {{"queue", "slow"}, {"priority", 4}, {"resources", {"disk=2"}}}));
    EXPECT_EQ(waits(3, "start-time"), "starts at 2090-01-15 03:00:00 UTC");
    waits(4, "backoff");
    EXPECT_EQ(waits(5, "dependency"), "waits for jobs 1 and 2");
}

TEST_P(Apply, WaitFailsUnlessAllSucceedEvenIfTheyRemoveThemselves) {
    start();
    const Outcome outcome = apply(
        "[defaults]\nrm = true\n[jobs.a]\ncommand = 'false'\n[jobs.b]\ncommand = 'true'\nafter-ok = 'a'",
        {"--wait"});
    EXPECT_TRUE(exited(outcome, 1));
    EXPECT_THAT(outcome.err, HasSubstr("1 failure, 1 dependency-failed"));
}

TEST_P(Apply, WithKeysAddsOnlyWhatIsNewAndAsASingletonDoesNotOverlap) {
    start();
    const std::string first = "[jobs.a]\ncommand = 'true'\nkey = 'a'\n";
    EXPECT_EQ(apply(first, {"--wait"}).out, "1 a\n");
    EXPECT_EQ(apply(first, {"--wait"}).out, "1 a\n");
    EXPECT_EQ(apply(first + "[jobs.b]\ncommand = 'true'\nafter-ok = 'a'", {"--wait"}).out, "1 a\n2 b\n");

    const std::string nightly = "[defaults]\nsingleton = 'nightly'\n" + kPipeline;
    EXPECT_TRUE(exited(apply(nightly), 0));
    EXPECT_TRUE(exited(apply(nightly), 75));
    EXPECT_EQ(all_jobs().size(), 5);
}

TEST_P(Apply, AMistakeIsReportedWithItsLineAndNothingIsStored) {
    start();
    for (const auto& [last_line, told] :
         {std::pair{"after-ok = ['report']", "jobs.toml:1: job \"report\": its dependencies form a cycle"},
          {"timout = 5", R"(jobs.toml:10: unknown key "timout"; did you mean "timeout"?)"},
          {"after-end = ['zipp']",
           R"(jobs.toml:10: after-end: there is no job "zipp" in this file; did you mean "zip"?)"},
          {"retries = true", "jobs.toml:10: retries: takes a string or a number"},
          {"[jobs.last]\ncommand = 'true'\nresource = 'gpu'", "jobs.toml:10: job \"last\": "},
          {"after-ok = 99", "jobs.toml:7: job \"fetch\": after-ok"}}) {
        EXPECT_TRUE(refused(apply(kPipeline + last_line), told));
    }
    EXPECT_TRUE(refused(cgjob({"apply", "missing.toml"}), "missing.toml"));
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Apply, TakesConfigAndJobFilesAsWindowsSavesThem) {
    write_file(config_file(), "\xef\xbb\xbf[ queues.\"caf\xc3\xa9\" ] \r\n\tslots  =  1 \r\n");
    launch();
    const Outcome outcome = apply(
        "\xef\xbb\xbf[jobs.\"\xc3\xa9t\xc3\xa9\"] \r\n queue = 'caf\xc3\xa9'\r\ncommand = '''\r\necho "
        "one\r\necho two\r\n'''",
        {"--wait"});
    EXPECT_EQ(outcome.out, "1 \xc3\xa9t\xc3\xa9\n");
    EXPECT_EQ(must({"log", "1"}), "one\ntwo\n");
}

TEST_P(Apply, TheBusTakesAGraphToo) {
    start();
    // "true" as bytes, twice; the first job waits for the second.
    const auto submit_graph = [&](const char* cause) {
        return connect().call("SubmitGraph", "a(saaya{sv})a{sv}b", 2, "late", 1, 4, 't', 'r', 'u', 'e', 1,
                              "after-ok", "s", cause, "early", 1, 4, 't', 'r', 'u', 'e', 0, 1, "hold", "b", 1,
                              0);
    };
    EXPECT_THAT(submit_graph("name:late").message, HasSubstr("cycle"));
    EXPECT_THAT(submit_graph("name:erly").message, HasSubstr("\"early\""));
    EXPECT_EQ(submit_graph("name:early").at(1), Json({2, 1}));
    must({"release", "2"});
    EXPECT_EQ(waits(2, "dependency"), "waits for job 1");
}

}  // namespace
}  // namespace cgjob::test
