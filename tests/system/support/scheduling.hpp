// For tests of what starts when.
#pragma once

#include "system/support/fixture.hpp"

namespace cgjob::test {

// A job that leaves its id in the marker `order`.
inline const std::string kSignIn = "echo $CGJOB_ID >>order";

class SchedulingTest : public RunnerTest {
protected:
    static std::string order() { return read_marker("order"); }

    // Waits until the job is queued for this reason, then gives the reason in words.
    std::string waits(Id id, const std::string& reason) const;
    Json results(const Words& selectors = {}) const { return column(all_jobs(selectors), "result"); }
    Json queue(const std::string& name) const;
};

}  // namespace cgjob::test
