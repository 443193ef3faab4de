#include "cgjob/daemon/watches.hpp"

#include <algorithm>

#include "cgjob/core/capacity.hpp"

namespace cgjob::daemon {

void Watches::require_room(const std::string& client, std::uint32_t uid) const {
    if (clients_.size() < capacity::watchers_a_user || clients_.contains(client)) return;
    const auto own = std::count_if(clients_.begin(), clients_.end(),
                                   [&](const auto& entry) { return entry.second.uid == uid; });
    must(capacity::check(own + 1, capacity::watchers_a_user, "waiting clients for each user"));
}

void Watches::add(sys::Bus& bus, const std::string& client, std::uint32_t uid, std::span<const IdRange> ids) {
    require_room(client, uid);
    if (!departures_) {
        departures_ = bus.match(
            "type='signal',sender='org.freedesktop.DBus',interface='org.freedesktop.DBus',"
            "member='NameOwnerChanged',arg2=''",
            [this](sys::Message& signal) { remove(signal.read<std::string>()); });
    }
    const auto [entry, is_new] = clients_.try_emplace(client);
    for (const IdRange range : ids) entry->second.ids.insert(range);
    if (!is_new) return;
    entry->second.uid = uid;
    // It may have left before the match took effect.
    entry->second.presence_check = bus.call_async(
        bus.new_call(sys::bus_driver, "GetNameOwner").write(client), [this, client](sys::Message& reply) {
            if (sd_bus_message_is_method_error(reply.get(), SD_BUS_ERROR_NAME_HAS_NO_OWNER) > 0)
                remove(client);
        });
}

void Watches::remove(const std::string& client) {
    releases_ += clients_.erase(client);
    if (clients_.empty()) departures_.reset();
}

void Watches::clear() {
    clients_.clear();
    departures_.reset();
    ++releases_;
}

bool Watches::covers(JobId id) const {
    return std::any_of(clients_.begin(), clients_.end(),
                       [&](const auto& client) { return client.second.ids.contains(id); });
}

}  // namespace cgjob::daemon
