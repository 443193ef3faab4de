// For tests of the system instance with several users.
#pragma once

#include "system/support/fixture.hpp"

namespace cgjob::test {

// The members of the group cgjob are alice, bob and dora, whose uid and gid do not fit a signed number.
// carol has an account and is no member. Only alice is in the group lab.
class UsersTest : public RunnerTest {
protected:
    static constexpr uid_t kDorasId = 3'000'000'000;

    UsersTest();

    static void set_members(const std::string& group, const std::string& users);
    // A member whose account a test may remove.
    static void add_guest();
    static void remove_guest();

    // A command as this user would type it, with the system instance chosen.
    Command command_as(const std::string& caller, Words argv, std::string input = {}) const;
    Outcome cgjob_as(const std::string& caller, const Words& arguments, const std::string& input = {}) const;
    std::string must_as(const std::string& caller, const Words& arguments,
                        const std::string& input = {}) const;
    // These take the job as a script for sh.
    Id submit_as(const std::string& caller, const std::string& script, const Words& options = {}) const;
    Outcome run_as(const std::string& caller, const std::string& script, const Words& options = {}) const;

    // Waits until the job is queued for this reason.
    void await_reason(Id id, const std::string& reason) const;
    // A marker file that every user's jobs can append to.
    static void share_marker(const std::string& name);
};

}  // namespace cgjob::test
