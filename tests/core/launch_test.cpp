#include "cgjob/core/launch.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "cgjob/core/packed.hpp"

namespace cgjob::launch_test {

using Words = std::vector<std::string>;

Launch launch_of(OptionTexts texts, const Words& argv = {"true"}) {
    complete_options(texts, {.user = "ada", .home = "/home/ada", .shell = "/bin/zsh"});
    const JobOptions options = must(resolve_options(job_options(), texts));
    return plan_launch({JobId{41}, 2}, pack(argv), options, job_environment(options));
}

// Less the two that every job gets last.
Words variables_of(const OptionTexts& texts) {
    Words variables = unpack(launch_of(texts).environment);
    variables.resize(variables.size() - 2);
    return variables;
}

const Words login_variables = {"HOME=/home/ada", "LOGNAME=ada", "PATH=" + std::string(basic_path),
                               "SHELL=/bin/zsh", "USER=ada"};

TEST(Launch, OfABareSubmissionHasTheHomeAndVariablesOfALogin) {
    EXPECT_EQ(launch_of({}).cwd, "/home/ada");
    EXPECT_EQ(launch_of({}).umask, 022U);
    EXPECT_EQ(variables_of({}), login_variables);
}

TEST(Launch, TakesARelativeFolderFromTheHome) {
    EXPECT_EQ(launch_of({{"cwd", {"data"}}}).cwd, "/home/ada/data");
    EXPECT_EQ(launch_of({{"cwd", {"/srv"}}}).cwd, "/srv");
}

TEST(Launch, HasTheSubmittersVariablesExactlyAndNoneOfALogin) {
    const Words variables = {"Z=caf\xe9", "EMPTY=", "A=a=b\n$c"};
    EXPECT_EQ(variables_of({{"environment", variables}}), variables);
    EXPECT_EQ(variables_of({{"environment", {}}}), Words{});
}

TEST(Launch, WithholdsWhatSpeaksOfTheSubmittersServiceManager) {
    EXPECT_EQ(
        variables_of({{"environment", {"NOTIFY_SOCKET=/n", "LISTEN_FDS=1", "LISTEN_PID=2", "LISTENER=3"}}}),
        Words{"LISTENER=3"});
}

TEST(Launch, LetsTheLastSettingOfAVariableWin) {
    EXPECT_EQ(variables_of({{"environment", {"A=old", "AB=kept"}}, {"env", {"A=1", "B=2", "A=3"}}}),
              (Words{"AB=kept", "B=2", "A=3"}));
}

TEST(Launch, WithACleanEnvironmentHasALoginsVariablesAndThoseSet) {
    Words expected = login_variables;
    expected.emplace_back("B=2");
    EXPECT_EQ(variables_of({{"clean-env", {"true"}}, {"environment", {"A=1"}}, {"env", {"B=2"}}}), expected);
    EXPECT_EQ(variables_of({{"clean-env", {"false"}}, {"environment", {"A=1"}}}), Words{"A=1"});
}

TEST(Launch, TellsAJobItsOwnIdEvenIfAnotherJobSubmittedIt) {
    EXPECT_EQ(unpack(launch_of({{"environment", {"CGJOB_ID=7"}}, {"env", {"CGJOB_ATTEMPT=9"}}}).environment),
              (Words{"CGJOB_ID=41", "CGJOB_ATTEMPT=2"}));
}

TEST(Launch, PassesArgumentsByteForByteUnlessAShellIsAskedFor) {
    const Words argv = {"echo", "", "$A  \xff", ""};
    EXPECT_EQ(unpack(launch_of({}, argv).argv), argv);
    EXPECT_EQ(unpack(launch_of({{"shell", {"true"}}}, argv).argv),
              (Words{"/bin/sh", "-c", "echo  $A  \xff "}));
}

TEST(Launch, CarriesHowTheJobIsToBeStopped) {
    const Launch launch = launch_of(
        {{"timeout", {"1min"}}, {"grace", {"3s"}}, {"stop-signal", {"HUP"}}, {"leftovers", {"wait"}}});
    EXPECT_EQ(launch.policy.timeout, Duration(1min));
    EXPECT_EQ(launch.policy.grace, 3s);
    EXPECT_EQ(launch.policy.leftovers, LeftoverPolicy::wait);
    EXPECT_EQ(launch.stop_signal, SIGHUP);
}

}  // namespace cgjob::launch_test
