#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "cgjob/wire/messages.hpp"

namespace cgjob::keeper {

// Attempts that may start as soon as their queue has a free slot.
class Offers {
public:
    void add(wire::Offer offer) {
        Queue& queue = queues_[offer.launch.queue];
        queue.slots = offer.slots;
        queue.offered.push_back(std::move(offer.launch));
    }

    void drop_all() {
        for (auto& [name, queue] : queues_) queue.offered.clear();
    }

    // For every attempt, whether it was offered or not.
    void began(const std::string& queue) { ++queues_[queue].running; }
    void ended(const std::string& queue) { --queues_[queue].running; }

    // The next whose turn it is, unless `announce` fails for it.
    template <class Announce>
    std::optional<Launch> take(Announce announce) {
        for (auto& [name, queue] : queues_) {
            if (queue.offered.empty() || queue.running >= queue.slots) continue;
            if (!announce(queue.offered.front().id)) break;
            Launch launch = std::move(queue.offered.front());
            queue.offered.pop_front();
            return launch;
        }
        return std::nullopt;
    }

private:
    struct Queue {
        std::uint32_t slots = 0;
        std::uint32_t running = 0;
        std::deque<Launch> offered;
    };

    std::map<std::string, Queue> queues_;
};

}  // namespace cgjob::keeper
