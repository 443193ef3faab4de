#include "cgjob/daemon/watches.hpp"

#include <algorithm>

#include "cgjob/core/capacity.hpp"

namespace cgjob::daemon {
namespace {

// A script's next command then finds the match in place.
constexpr Duration match_linger = 1s;

}  // namespace

Watches::Watches(sys::EventLoop& loop) : linger_timer_(loop, [this] { stop_listening(); }) {}

void Watches::require_room(const std::string& client, std::uint32_t uid) const {
    if (clients_.size() < capacity::watchers_a_user || clients_.contains(client)) return;
    const auto own = std::count_if(clients_.begin(), clients_.end(),
                                   [&](const auto& entry) { return entry.second.uid == uid; });
    must(capacity::check(own + 1, capacity::watchers_a_user, "waiting clients for each user"));
}

void Watches::add(sys::Bus& bus, const sys::Message& request, std::uint32_t uid,
                  std::span<const IdRange> ids) {
    const std::string client = request.sender();
    require_room(client, uid);
    linger_timer_.set(std::nullopt);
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
    if (hears_departures_ && sd_bus_get_current_message(bus.get()) == request.get()) return;
    // It may have left before the match took effect, or while its request was put off.
    entry->second.presence_check = bus.call_async(
        bus.new_call(sys::bus_driver, "GetNameOwner").write(client), [this, client](sys::Message& reply) {
            hears_departures_ = true;
            if (sd_bus_message_is_method_error(reply.get(), SD_BUS_ERROR_NAME_HAS_NO_OWNER) > 0)
                remove(client);
        });
}

void Watches::remove(const std::string& client) {
    if (clients_.erase(client) == 0) return;
    ++releases_;
    if (clients_.empty()) linger_timer_.start(match_linger);
}

void Watches::clear() {
    clients_.clear();
    stop_listening();
    ++releases_;
}

void Watches::stop_listening() {
    departures_.reset();
    hears_departures_ = false;
}

void Watches::job_finished(JobId id) {
    awaited_ = awaited_ || std::any_of(clients_.begin(), clients_.end(), [&](const auto& client) {
                   return client.second.ids.contains(id) && !client.second.ids.next_from(id + 1);
               });
}

bool Watches::covers(JobId id) const {
    return std::any_of(clients_.begin(), clients_.end(),
                       [&](const auto& client) { return client.second.ids.contains(id); });
}

}  // namespace cgjob::daemon
