// For tests of the ways to install.
#pragma once

#include "system/support/fixture.hpp"

namespace cgjob::test {

// Begins with no cgjob on the machine, and in the end puts the usual installation back.
class BareMachineTest : public RunnerTest {
protected:
    BareMachineTest();
    void TearDown() override;

    // Where this instance's user installs by hand.
    std::string own_prefix() const;
};

}  // namespace cgjob::test
