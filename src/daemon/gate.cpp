#include "cgjob/daemon/gate.hpp"

#include <unistd.h>

#include "cgjob/daemon/accounts.hpp"

namespace cgjob::daemon {
namespace {

constexpr std::size_t most_known_callers = 8192;

Caller ask_about_sender(const sys::Message& request) {
    sd_bus_creds* credentials = nullptr;
    uid_t uid = 0;
    const bool known = sd_bus_query_sender_creds(request.get(), SD_BUS_CREDS_EUID, &credentials) >= 0 &&
                       sd_bus_creds_get_euid(credentials, &uid) >= 0;
    sd_bus_creds_unref(credentials);
    if (!known) return {};
    if (uid == 0) return {uid, Caller::Role::administrator};
    return {uid, is_in_group(uid, member_group) ? Caller::Role::member : Caller::Role::stranger};
}

}  // namespace

Caller Gate::identify(const sys::Message& request) {
    // Only its own user can reach any other bus.
    static const Caller own{geteuid(), Caller::Role::administrator};
    if (!shared_bus_) return own;
    const std::string sender = request.sender();
    if (const auto known = callers_.find(sender); known != callers_.end()) return known->second;
    if (callers_.size() >= most_known_callers) callers_.clear();
    return callers_[sender] = ask_about_sender(request);
}

}  // namespace cgjob::daemon
