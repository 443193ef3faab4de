#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Options, Instance::system);

TEST_P(Options, ShellRunsAScriptAndNothingElseDoes) {
    start();
    EXPECT_EQ(must({"run", "--shell", "--", "echo $((6 * 7)) | tr 4 x"}), "x2\n");
    EXPECT_TRUE(exited(cgjob({"run", "--", "echo $((6 * 7)) | tr 4 x"}), 127));
}

TEST_P(Options, CwdIsRelativeToTheSubmitter) {
    start();
    fs::create_directory(marker("below"));
    EXPECT_EQ(run_job("pwd -P", {"--cwd", "below"}).out, marker("below").string() + "\n");
}

TEST_P(Options, UmaskIsOctal) {
    start();
    EXPECT_EQ(run_job("umask", {"--umask", "077"}).out, "0077\n");
}

TEST_P(Options, EnvAddsAndOverrides) {
    start();
    EXPECT_EQ(run_job("echo $A $HOME $USER", {"--env", "A=1=2,3", "--env", "HOME=/other"}).out,
              "1=2,3 /other root\n");
}

TEST_P(Options, CleanEnvDropsTheSubmittersVariables) {
    start();
    EXPECT_THAT(lines_of(shell("MINE=1 cgjob run --clean-env --env A=1 -- /usr/bin/env").out),
                AllOf(Contains("A=1"), Contains("CGJOB_ID=1"), Not(Contains("MINE=1"))));
}

TEST_P(Options, StdinIsTheGivenFileOrEmpty) {
    start();
    write_file(marker("input"), "from the file\n");
    EXPECT_EQ(must({"log", "-f", str(submit("cat", {"--stdin", "input"}))}), "from the file\n");
    must({"submit", "--", "cat"}, "from the submitter\n");
    EXPECT_EQ(must({"log", "-f", "last"}), "");
}

TEST_P(Options, AMissingStdinIsSpawnFailed) {
    start();
    const Json job = finished(submit("cat", {"--stdin", "no-such-input"}));
    EXPECT_TRUE(has(job, {{"result", "spawn-failed"}}));
    EXPECT_THAT(job.at("detail").get<std::string>(), HasSubstr("no-such-input"));
}

TEST_P(Options, StopSignalReplacesTerm) {
    start();
    for (const char* spelling : {"USR1", "SIGUSR1"}) {
        const Id id = submit_running(kForever, {"--stop-signal", spelling});
        must({"cancel", str(id)});
        EXPECT_TRUE(has(show(id), {{"result", "cancelled"}, {"signal", "USR1"}}));
    }
}

TEST_P(Options, DurationsAreSpelledAsSystemdSpellsThem) {
    start();
    for (const char* duration : {"90s", "1h 30min", "1h30min", "2.5min", "30", "1d"}) {
        EXPECT_TRUE(exited(run_job("true", {"--timeout", duration}), 0)) << duration;
    }
}

TEST_P(Options, RmRemovesTheJobOnceItsClientHasReadIt) {
    start();
    const Outcome outcome = run_job("seq 20000; exit 4", {"--rm"});
    EXPECT_TRUE(exited(outcome, 4));
    EXPECT_TRUE(outcome.out == numbered_lines(20000));
    submit("true", {"--rm"});
    EXPECT_TRUE(eventually([&] { return all_jobs().empty(); }));
    EXPECT_TRUE(eventually([&] { return !fs::exists(state_folder() / "output/1.1"); }));
}

TEST_P(Options, BadInputIsNamedAndChangesNothing) {
    start();
    const std::vector<std::pair<Words, std::string>> cases = {
        {{"submit", "--no-such-option", "--", "true"}, "no-such-option"},
        {{"submit", "--timeout", "soon", "--", "true"}, "soon"},
        {{"submit", "--grace=-1s", "--", "true"}, "grace"},
        {{"submit", "--timeout", "99999999999999999999d", "--", "true"}, "timeout"},
        {{"submit", "--umask", "999", "--", "true"}, "umask"},
        {{"submit", "--stop-signal", "LOUD", "--", "true"}, "LOUD"},
        {{"submit", "--leftovers", "eat", "--", "true"}, "eat"},
        {{"submit", "--env", "=value", "--", "true"}, "env"},
        {{"submit", "--queue", "nowhere", "--", "true"}, "nowhere"},
        {{"submit"}, ""},
        {{"run", "--"}, ""},
        {{"map", "--timeout", "soon", "--", "true"}, "soon"},
        {{"show", "77"}, "77"},
        {{"log", "77"}, "77"},
        {{"wait", "77"}, "77"},
        {{"cancel", "77"}, "77"},
        {{"cancel", "seven"}, "seven"},
        {{"cancel"}, ""},
        {{"list", "--state", "sleepy"}, "sleepy"},
        {{"queue", "set", "default", "--slots", "many"}, "many"},
        {{"shutdown", "--mode", "gently"}, "gently"},
        {{"frobnicate"}, "frobnicate"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Outcome outcome = cgjob(arguments, "a line\n");
        EXPECT_TRUE(refused(outcome, cause)) << ::testing::PrintToString(arguments);
        EXPECT_EQ(outcome.out, "");
    }
    EXPECT_EQ(all_jobs(), Json::array());
    EXPECT_EQ(submit("true"), 1);
}

}  // namespace
}  // namespace cgjob::test
