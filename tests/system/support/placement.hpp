// For behaviour that must be the same in a plain cgroup and in a scope.
#pragma once

#include "system/support/fixture.hpp"

namespace cgjob::test {

// Its jobs get --scope in the instantiations that are named for it.
class PlacedTest : public RunnerTest {
protected:
    static bool scoped() {
        const std::string suite = ::testing::UnitTest::GetInstance()->current_test_info()->test_suite_name();
        return suite.find("Scoped/") != std::string::npos;
    }
    static Words placed(const Words& options) { return scoped() ? options + Words{"--scope"} : options; }

    Id submit(const std::string& script, const Words& options = {}) const {
        return RunnerTest::submit(script, placed(options));
    }
    // Returns once it has a process, which in a scope is a little after it is given its slot.
    Id submit_running(const std::string& script, const Words& options = {}) const {
        const Id id = submit(script, options);
        await("the job to have a process", [&] { return !show(id).at("pid").is_null(); });
        return id;
    }
    Outcome run_job(const std::string& script, const Words& options = {}) const {
        return RunnerTest::run_job(script, placed(options));
    }

    fs::path folder_of(Id id) const { return cgroup_folder(show(id).at("cgroup")); }
    std::string cgroup_value(Id id, const std::string& file) const {
        return lines_of(read_file(folder_of(id) / file)).at(0);
    }
};

#define CGJOB_PLACEMENT(Prefix, Suite, ...)                                 \
    INSTANTIATE_TEST_SUITE_P(Prefix, Suite, ::testing::Values(__VA_ARGS__), \
                             ::testing::PrintToStringParamName())

}  // namespace cgjob::test
