// All that a system test needs.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <memory>
#include <string>

#include "support/scale.hpp"
#include "system/support/json.hpp"
#include "system/support/kernel.hpp"
#include "system/support/runner.hpp"

namespace cgjob::test {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::ContainsRegex;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;

// Shell text that holds a job until the test calls go().
inline const std::string kUntilGo = "until [ -e go ]; do sleep 0.02; done; ";
// A job that runs until it is signalled.
inline const std::string kForever = "exec sleep 1000";
// The same, deaf to TERM from the moment that the file `ready` exists.
inline const std::string kStubborn = "trap '' TERM; : >ready; exec sleep 1000";

std::string str(Id id);

::testing::AssertionResult exited(const Outcome& outcome, int status);
// Whether cgjob gave up with its own error: status 125, and `cause` on stderr.
::testing::AssertionResult refused(const Outcome& outcome, const std::string& cause = {});

// A runner, as its user sees it. Prints the runner's log if the test fails.
class RunnerTest : public ::testing::TestWithParam<Instance>, public Runner {
protected:
    RunnerTest() : Runner(GetParam()) {}
    void TearDown() override;
    void print_log_if_failed() const;

    Outcome cgjob(const Words& arguments, const std::string& input = {}) const;
    Process cgjob_in_background(const Words& arguments, const std::string& input = {}) const;
    // The stdout of a cgjob command that has to succeed.
    std::string must(const Words& arguments, const std::string& input = {}) const;
    // Runs bash, with pipefail.
    Outcome shell(const std::string& script, Duration limit = patience()) const;

    // These take the job as a script for sh.
    Id submit(const std::string& script, const Words& options = {}) const;
    Id submit_running(const std::string& script, const Words& options = {}) const;
    Outcome run_job(const std::string& script, const Words& options = {}) const;

    Json show(Id id) const;
    Json all_jobs(const Words& selectors = {}) const;
    // These wait, then give the job's record.
    Json in_state(Id id, const std::string& state) const;
    Json finished(Id id) const { return in_state(id, "finished"); }
    void await_all_finished(Duration limit = patience()) const;

    // From its return on, it prints a line for each call of this method. Only for the system instance.
    std::unique_ptr<Process> monitor_calls(const std::string& method) const;

    // Lowers the keeper's limit, and takes every fd below it for as long as the process lives.
    std::unique_ptr<Process> use_up_keepers_fds() const;

    // Marker files, in the folder that jobs run in.
    static fs::path marker(const std::string& name) { return work_folder() / name; }
    static bool marked(const std::string& name) { return fs::exists(marker(name)); }
    static std::string read_marker(const std::string& name) { return read_file(marker(name)); }
    static void await_marker(const std::string& name);
    // Waits for a job to write a pid there.
    static pid_t await_pid(const std::string& name);
    static void go() { write_file(marker("go"), ""); }
};

// Declares a suite whose TEST_Ps run once on each of the given instances.
#define CGJOB_SUITE_OF(Suite, Fixture, ...)                                                     \
    using Suite = SuiteOf<Fixture, struct Suite##Tag>; /* NOLINT(bugprone-macro-parentheses) */ \
    INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), ::testing::PrintToStringParamName())
#define CGJOB_SUITE(Suite, ...) CGJOB_SUITE_OF(Suite, RunnerTest, __VA_ARGS__)
#define CGJOB_SYSTEMD_INSTANCES Instance::system, Instance::user
#define CGJOB_ALL_INSTANCES Instance::system, Instance::user, Instance::standalone

// GoogleTest wants a type for each suite.
template <typename Fixture, typename Tag>
class SuiteOf : public Fixture {};

}  // namespace cgjob::test
