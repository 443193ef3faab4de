#include "cgjob/daemon/gate.hpp"

#include <unistd.h>

namespace cgjob::daemon {
namespace {

constexpr std::size_t most_known_callers = 1024;

std::optional<std::uint32_t> ask_sender_uid(const sys::Message& request) {
    sd_bus_creds* credentials = nullptr;
    uid_t uid = 0;
    const bool known = sd_bus_query_sender_creds(request.get(), SD_BUS_CREDS_EUID, &credentials) >= 0 &&
                       sd_bus_creds_get_euid(credentials, &uid) >= 0;
    sd_bus_creds_unref(credentials);
    return known ? std::optional(uid) : std::nullopt;
}

}  // namespace

std::uint32_t Gate::admit(const sys::Message& request) {
    static const uid_t own = geteuid();
    if (!shared_bus_) return own;
    auto caller = callers_.find(request.sender());
    if (caller == callers_.end()) {
        const auto uid = ask_sender_uid(request);
        if (!uid) fail(Errc::access_denied, "the caller's identity is unknown");
        if (callers_.size() >= most_known_callers) callers_.clear();
        caller = callers_.emplace(request.sender(), *uid).first;
    }
    if (caller->second != own) fail(Errc::access_denied, "the system runner serves only root");
    return own;
}

}  // namespace cgjob::daemon
