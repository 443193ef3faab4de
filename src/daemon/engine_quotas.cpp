#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/output_files.hpp"

// What each user of a shared runner may still store.
namespace cgjob::daemon {

void Engine::measure_output(JobId job) {
    const auto attempt = runner_.active().find(job);
    if (!is_shared() || attempt == runner_.active().end() || attempt->second.ticket.uid == 0) return;
    const AttemptId id{job, attempt->second.ticket.attempts};
    if (const auto size = output_file_size(output_directory(), id)) running_output_[id] = *size;
}

std::map<std::uint32_t, std::uint64_t> Engine::bytes_held() {
    const auto& active = runner_.active();
    std::erase_if(running_output_, [&](const auto& entry) {
        const auto attempt = active.find(entry.first.job);
        return attempt == active.end() || attempt->second.ticket.attempts != entry.first.number;
    });
    auto held = store_.meter().totals();
    for (const auto& [id, size] : running_output_) held[active.at(id.job).ticket.uid] += size;
    return held;
}

std::uint64_t Engine::bytes_left_for(std::uint32_t uid) {
    if (!is_shared() || uid == 0) return UINT64_MAX;
    return bytes_left(config_.current().users.bytes, bytes_held()[uid], disk_.spare());
}

void Engine::check_quotas() {
    if (!is_shared()) return;
    const Quota& quota = config_.current().users;
    event::UsersSet users{.most_running = quota.running};
    for (const auto& [uid, held] : bytes_held()) {
        if (bytes_left(quota.bytes, held, disk_.spare()) == 0) users.full.insert(uid);
    }
    for (const auto& [uid, stored] : store_.meter().totals()) {
        if (keeper_.connected() && std::exchange(told_stored_[uid], stored) != stored)
            keeper_.send(wire::Stored{uid, stored});
    }
    some_user_is_full_ = !users.full.empty();
    step(std::move(users));
}

}  // namespace cgjob::daemon
