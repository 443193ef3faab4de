#include "cgjob/config/job_file.hpp"

#include <gtest/gtest.h>

#include "core/refusals.hpp"

namespace cgjob::config::job_file_test {

using test::is_error;
using ::testing::ElementsAre;

Expected<JobFile> parse(const std::string& text) {
    return parse_job_file(text, "my.toml", "/here");
}

OptionTexts last_options(const std::string& text) {
    return must(parse(text)).jobs.back().options;
}

const std::string one_job = "[jobs.a]\ncommand = ['true']\n";

TEST(JobFile, KeepsItsJobsInTheOrderOfTheFile) {
    const JobFile file = must(parse("[jobs.z]\ncommand = ['sleep', 5]\n[jobs.a]\ncommand = 'a | b'"));
    ASSERT_EQ(file.jobs.size(), 2);
    EXPECT_THAT(file.jobs[0].argv, ElementsAre("sleep", "5"));
    EXPECT_EQ(file.jobs[0].options, (OptionTexts{{"cwd", {"/here"}}, {"name", {"z"}}}));
    EXPECT_THAT(file.jobs[1].argv, ElementsAre("a | b"));
    EXPECT_THAT(file.jobs[1].options.at("shell"), ElementsAre("true"));
    EXPECT_EQ(file.jobs[1].line, 3);
}

TEST(JobFile, AJobOverrulesTheDefaultsAndAddsToTheirVariables) {
    const OptionTexts options = last_options("[defaults]\ntimeout = 1\nnice = 2\nenv.A = 1\n" + one_job +
                                             "timeout = 9\nenv = ['B=2']");
    EXPECT_THAT(options.at("timeout"), ElementsAre("9"));
    EXPECT_THAT(options.at("nice"), ElementsAre("2"));
    EXPECT_THAT(options.at("env"), ElementsAre("A=1", "B=2"));
}

TEST(JobFile, OptionsOfTheWholeBatchGoInTheDefaults) {
    EXPECT_EQ(must(parse("[defaults]\nbatch-slots = 2\n" + one_job)).batch_options,
              (OptionTexts{{"batch-slots", {"2"}}}));
    EXPECT_TRUE(is_error(parse(one_job + "halt-after = 1"), Errc::invalid_argument, "my.toml:3: halt-after"));
}

TEST(JobFile, AJobsNameWinsOverAnId) {
    const std::string text = "[defaults]\ncommand = 'true'\n[jobs.7]\n[jobs.last]\n[jobs.'x, y']\n[jobs.b]\n";
    EXPECT_THAT(last_options(text + "after-ok = ['7', 8, 'x, y', 'last, 1-3', 'batch:2']").at("after-ok"),
                ElementsAre("name:7", "8", "name:x, y", "name:last", "1-3", "batch:2"));
}

TEST(JobFile, TheJobThatAllWaitForByDefaultDoesNotWaitForItself) {
    const JobFile file = must(parse(
        "[defaults]\ncommand = 'true'\nafter-ok = 'setup'\n[jobs.setup]\n[jobs.b]\n[jobs.c]\nafter-ok = []"));
    EXPECT_TRUE(file.jobs[0].references().empty());
    EXPECT_THAT(file.jobs[1].references(), ElementsAre("name:setup"));
    EXPECT_TRUE(file.jobs[2].references().empty());
}

TEST(JobFile, AUmaskMustBePlainlyOctal) {
    EXPECT_THAT(last_options(one_job + "umask = 0o27").at("umask"), ElementsAre("027"));
    EXPECT_THAT(last_options(one_job + "umask = '027'").at("umask"), ElementsAre("027"));
    EXPECT_TRUE(is_error(parse(one_job + "umask = 22"), Errc::invalid_argument, R"(write "022")"));
}

TEST(JobFile, NoBreakSpacesCountAsSpacesOutsideStrings) {
    const std::string text = fmt::format(
        "\xef\xbb\xbf{0}[jobs.'\xc3\xa9']{0}\r\n{0}{0}command{0}={0}['a{0}b',{0}'c']{0}\nnice = 1{0}# x\n",
        "\xc2\xa0");
    EXPECT_THAT(must(parse(text)).jobs.at(0).argv, ElementsAre("a\xc2\xa0"
                                                               "b",
                                                               "c"));
}

TEST(JobFile, AMistakeIsToldWithItsLine) {
    for (const auto& [text, told] : std::vector<std::pair<std::string, std::string>>{
             {"", "my.toml:1: there is no [jobs.NAME]"},
             {"[job.a]", R"(my.toml:1: unknown key "job"; did you mean "jobs"?)"},
             {"[[jobs]]", "my.toml:1: \"jobs\" must be a table"},
             {"\n[jobs.a]", "my.toml:2: job \"a\" has no command"},
             {"[jobs.a]\ncomand = 'x'", R"(my.toml:2: unknown key "comand"; did you mean "command"?)"},
             {"[jobs.a]\ncommand = ' '", "my.toml:2: the command is empty"},
             {"[jobs.a]\ncommand = true", "my.toml:2: command: must be"},
             {"[jobs.a]\ncommand = 'x'\nshell = false", "my.toml:3: shell"},
             {"[jobs.lr0.1]\ncommand = 'x'", "needs quotes"},
             {one_job + "after_ok = []", R"(did you mean "after-ok"?)"},
             {one_job + "after-ok = ''", "my.toml:3: after-ok"},
             {one_job + "after-end = 'a'", "my.toml:1: job \"a\": its dependencies form a cycle: a -> a"},
             {one_job + "env.PYTHON = 3.10", "my.toml:3: env: each value must be a string in quotes"},
             {one_job + "environment = ['A=b']", "my.toml:3: environment"},
             {one_job + "[jobs.a]", "my.toml:3: "}}) {
        EXPECT_TRUE(is_error(parse(text), Errc::invalid_argument, told)) << text;
    }
}

}  // namespace cgjob::config::job_file_test
