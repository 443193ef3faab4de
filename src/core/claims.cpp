#include "cgjob/core/claims.hpp"

#include <algorithm>

namespace cgjob {

std::vector<Claims::User>::iterator Claims::find(std::uint32_t uid) {
    return std::find_if(users_.begin(), users_.end(), [&](const User& user) { return user.uid == uid; });
}

void Claims::set(std::uint32_t uid, Rank job, Holdings holdings) {
    const auto user = find(uid);
    (user != users_.end() ? *user : users_.emplace_back(User{uid, {}})).claims[job] = std::move(holdings);
}

void Claims::drop(std::uint32_t uid, Rank job) {
    const auto user = find(uid);
    if (user != users_.end() && user->claims.erase(job) > 0 && user->claims.empty()) users_.erase(user);
}

void Claims::met(std::uint32_t uid, Rank job) {
    const auto user = find(uid);
    if (user == users_.end() || !user->claims.contains(job)) return;
    std::rotate(user, user + 1, users_.end());
    drop(uid, job);
}

void Claims::keep_only(const std::vector<Rank>& jobs) {
    for (User& user : users_) {
        std::erase_if(user.claims, [&](const auto& claim) {
            return !std::binary_search(jobs.begin(), jobs.end(), claim.first);
        });
    }
    std::erase_if(users_, [](const User& user) { return user.claims.empty(); });
}

Ledger Claims::binding(Ledger ledger, std::uint32_t uid, Rank job) const {
    for (const User& user : users_) {
        for (const auto& [rank, holdings] : user.claims) {
            if (user.uid != uid || rank < job) ledger.add(holdings);
        }
        if (user.uid == uid) break;
    }
    return ledger;
}

}  // namespace cgjob
