#include "cgjob/daemon/accounts.hpp"

#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <climits>
#include <map>

#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {
namespace {

// A look-up may go over the network, so a batch's jobs share one.
constexpr Duration account_life = 250ms;

Login look_up_login(std::uint32_t uid) {
    const passwd* account = getpwuid(uid);
    if (account == nullptr) return {std::to_string(uid), "/", "/bin/sh"};
    return {account->pw_name, account->pw_dir, account->pw_shell};
}

Identity look_up_identity(std::uint32_t uid) {
    const passwd* account = getpwuid(uid);
    if (account == nullptr) return {.uid = uid};
    const std::string name = account->pw_name;
    Identity identity{.uid = uid, .gid = account->pw_gid, .groups = std::vector<gid_t>(NGROUPS_MAX)};
    int count = NGROUPS_MAX;
    identity.known = getgrouplist(name.c_str(), identity.gid, identity.groups.data(), &count) >= 0;
    identity.groups.resize(identity.known ? count : 0);
    identity.groups.shrink_to_fit();
    return identity;
}

template <class T>
const T& remembered(std::uint32_t uid, T (*look_up)(std::uint32_t)) {
    static std::map<std::uint32_t, std::pair<MonoTime, T>> known;
    auto& [good_until, value] = known[uid];
    if (sys::mono_now() >= good_until) {
        value = look_up(uid);
        good_until = sys::mono_now() + account_life;
    }
    return value;
}

}  // namespace

Login login_of(std::uint32_t uid) {
    return remembered(uid, look_up_login);
}

Identity identity_of(std::uint32_t uid) {
    return remembered(uid, look_up_identity);
}

bool is_in_group(std::uint32_t uid, const char* group) {
    const auto groups = look_up_identity(uid).groups;
    const auto* found = getgrnam(group);
    return found != nullptr && std::count(groups.begin(), groups.end(), found->gr_gid) > 0;
}

std::optional<std::uint32_t> uid_of(const std::string& user) {
    if (const passwd* account = getpwnam(user.c_str())) return account->pw_uid;
    const auto number = parse_integer(user, 0, UINT32_MAX);
    return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

}  // namespace cgjob::daemon
