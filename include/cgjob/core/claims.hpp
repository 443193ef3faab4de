#pragma once

#include <map>
#include <vector>

#include "cgjob/core/ticket.hpp"

namespace cgjob {

// The resources that are kept for waiting jobs. A claim binds its user's later jobs, and all the jobs of
// users who began to claim later or not at all. That is one order, so no two claims wait for each other.
class Claims {
public:
    void set(std::uint32_t uid, Rank job, Holdings holdings);
    void drop(std::uint32_t uid, Rank job);
    // The user goes to the back.
    void met(std::uint32_t uid, Rank job);
    // Drops the claims of all other jobs. They are in the order of their ranks.
    void keep_only(const std::vector<Rank>& jobs);

    [[nodiscard]] bool empty() const { return users_.empty(); }
    // With what is kept from this job counted as taken.
    [[nodiscard]] Ledger binding(Ledger ledger, std::uint32_t uid, Rank job) const;

private:
    struct User {
        std::uint32_t uid;
        std::map<Rank, Holdings> claims;
    };

    std::vector<User>::iterator find(std::uint32_t uid);

    std::vector<User> users_;  // by seniority
};

}  // namespace cgjob
