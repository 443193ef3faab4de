#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cgjob {

// What is reported of a queue.
struct QueueLoad {
    std::string name;
    std::uint32_t slots = 0;
    std::uint32_t running = 0;
    std::uint64_t queued = 0;
    bool paused = false;
    std::vector<std::string> settings;  // "name=value", of those that are set; variables without their values
};

template <class Load, class Visit>
void for_each_queue_field(Load& queue, Visit visit) {
    visit("name", queue.name);
    visit("slots", queue.slots);
    visit("running", queue.running);
    visit("queued", queue.queued);
    visit("paused", queue.paused);
    visit("settings", queue.settings);
}

}  // namespace cgjob
