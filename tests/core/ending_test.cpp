#include "cgjob/core/ending.hpp"

#include <gtest/gtest.h>

#include <csignal>

namespace cgjob::ending_test {

struct Row {
    Ending ending;
    std::string_view result;
    int status;
};

const std::vector<Row> result_table = {
    {{.exit_code = 0}, "success", 0},
    {{.exit_code = 3}, "failure", 3},
    {{.exit_code = 143}, "failure", 143},
    {{.signal = SIGTERM}, "signal", 143},
    {{.signal = SIGSEGV}, "signal", 139},
    {{.cause = StopCause::timeout, .exit_code = 0}, "timeout", 124},
    {{.cause = StopCause::timeout, .signal = SIGKILL, .escalated = true}, "timeout", 124},
    {{.signal = SIGKILL, .out_of_memory = true}, "oom", 137},
    {{.exit_code = 0, .out_of_memory = true}, "oom", 137},
    {{.cause = StopCause::cancel, .exit_code = 0}, "cancelled", 143},
    {{.cause = StopCause::cancel, .signal = SIGKILL}, "cancelled", 143},
    {{.cause = StopCause::cancel}, "cancelled", 143},
    {{.cause = StopCause::runner_stop, .exit_code = 0}, "interrupted", 143},
    {{.cause = StopCause::keeper_lost}, "interrupted", 143},
    {{}, "interrupted", 143},
    {{.cause = StopCause::leftovers, .exit_code = 0}, "leftovers", 1},
    {{.cause = StopCause::leftovers, .exit_code = 0, .leftovers_expected = true}, "success", 0},
    {{.cause = StopCause::leftovers, .exit_code = 5}, "failure", 5},
    {{.cause = StopCause::leftovers, .signal = SIGABRT}, "signal", 134},
    {{.exit_code = 127, .spawn_failure = "no such program"}, "spawn-failed", 127},
    {{.exit_code = 126, .spawn_failure = "not executable"}, "spawn-failed", 126},
};

TEST(Results, AndExitStatusesFollowTheTable) {
    for (std::size_t index = 0; index < result_table.size(); ++index) {
        const auto& [ending, name, status] = result_table[index];
        const Result result = judge(ending).result;
        EXPECT_EQ(name_of(result), name) << "row " << index;
        EXPECT_EQ(exit_status(result, ending.exit_code, ending.signal), status) << "row " << index;
    }
    EXPECT_EQ(exit_status(Result::dependency_failed, {}, {}), 1);
}

TEST(Results, ExitWithZeroOnlyForSuccess) {
    for (const auto name : Names<Result>::all) {
        EXPECT_EQ(exit_status(must(parse_name<Result>(name)), {}, {}) == 0, name == "success") << name;
    }
}

TEST(Results, SayWhyAProgramNeverRan) {
    EXPECT_EQ(judge({.exit_code = 127, .spawn_failure = "no folder /gone"}).detail, "no folder /gone");
}

TEST(Results, AreNeverSuccessWithOutputMissing) {
    for (Row row : result_table) {
        row.ending.output_failure = "the disk broke";
        const Verdict verdict = judge(row.ending);
        EXPECT_EQ(name_of(verdict.result), row.result == "success" ? "interrupted" : row.result);
        EXPECT_TRUE(verdict.detail.ends_with("the disk broke")) << verdict.detail;
    }
}

}  // namespace cgjob::ending_test
