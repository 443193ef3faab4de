#pragma once

#include <map>
#include <span>
#include <string>

#include "cgjob/core/range_map.hpp"
#include "cgjob/sys/bus.hpp"

namespace cgjob::daemon {

// The jobs that each client is following, for as long as it stays on the bus.
class Watches {
public:
    explicit Watches(sys::EventLoop& loop);

    void require_room(const std::string& client, std::uint32_t uid) const;
    // For the sender of the request.
    void add(sys::Bus& bus, const sys::Message& request, std::uint32_t uid, std::span<const IdRange> ids);
    void remove(const std::string& client);
    // For a bus that is gone.
    void clear();

    void job_finished(JobId id);
    // Whether the last job of some client has finished since the last call.
    bool take_awaited() { return std::exchange(awaited_, false); }

    [[nodiscard]] bool covers(JobId id) const;
    [[nodiscard]] bool empty() const { return clients_.empty(); }
    // Rises whenever a job may have ceased to be watched.
    [[nodiscard]] std::uint64_t releases() const { return releases_; }

private:
    struct Client {
        std::uint32_t uid = 0;
        IdSet ids;
        sys::Slot presence_check;
    };

    void stop_listening();

    std::map<std::string, Client> clients_;
    // One match for all, as a connection may have only 512; and none once nobody has watched for a while,
    // so that other programs' comings and goings do not wake an idle daemon.
    sys::Slot departures_;
    bool hears_departures_ = false;  // the bus has answered a later call than the match
    sys::Timer linger_timer_;
    bool awaited_ = false;
    std::uint64_t releases_ = 0;
};

}  // namespace cgjob::daemon
