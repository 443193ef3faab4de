// For tests of cgjob doctor, which run its cures as a user would.
#pragma once

#include "system/support/users.hpp"

namespace cgjob::test {

// alice and carol may use sudo.
class DoctorTest : public UsersTest {
protected:
    DoctorTest();
    ~DoctorTest() override;

    // The findings of `cgjob doctor --json`, by the name of their check.
    static Json findings_in(const std::string& report);

    // In one shell: `harm`, then the doctor, who must give this check this verdict, then its cure, then the
    // doctor again, who must find that check and the trial job ok. The shell's words follow the command's.
    static ::testing::AssertionResult mends(Command as, const std::string& harm, const std::string& check,
                                            const std::string& verdict = "fault");
};

}  // namespace cgjob::test
