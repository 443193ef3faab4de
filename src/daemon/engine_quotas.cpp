#include "cgjob/daemon/engine.hpp"

// What each user of a shared runner may still store.
namespace cgjob::daemon {

std::uint64_t Engine::bytes_left_for(std::uint32_t uid) {
    if (!is_shared() || uid == 0) return UINT64_MAX;
    return bytes_left(config_.current().users.bytes, store_.meter().totals()[uid], disk_.spare());
}

void Engine::check_quotas() {
    if (!is_shared()) return;
    const Quota& quota = config_.current().users;
    event::UsersSet users{.most_running = quota.running};
    for (const auto& [uid, stored] : store_.meter().totals()) {
        if (bytes_left(quota.bytes, stored, disk_.spare()) == 0) users.full.insert(uid);
        if (keeper_.connected() && std::exchange(told_stored_[uid], stored) != stored)
            keeper_.send(wire::Stored{uid, stored});
    }
    some_user_is_full_ = !users.full.empty();
    step(std::move(users));
}

}  // namespace cgjob::daemon
