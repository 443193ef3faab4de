#include "cgjob/daemon/accounts.hpp"

#include <pwd.h>

#include <map>

namespace cgjob::daemon {

const Login& login_of(std::uint32_t uid) {
    // A look-up may go over the network.
    static std::map<std::uint32_t, Login> known;
    const auto [entry, is_new] = known.try_emplace(uid, Login{std::to_string(uid), "/", "/bin/sh"});
    if (const passwd* account = is_new ? getpwuid(uid) : nullptr) {
        entry->second = {account->pw_name, account->pw_dir, account->pw_shell};
    }
    return entry->second;
}

}  // namespace cgjob::daemon
