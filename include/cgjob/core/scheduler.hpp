#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/queue_load.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/range_map.hpp"

namespace cgjob {

// What the rules need to know of an unfinished job. All else stays in the store.
struct Ticket {
    std::string queue;
    std::uint32_t attempts = 0;  // made so far, with one under way
    std::uint32_t reruns_left = 0;
    bool stdin_passed = false;
    bool rm = false;

    bool operator==(const Ticket&) const = default;
};

// Says which waiting job may start, and is told what has finished. No decision scans the jobs.
class Scheduler {
public:
    using Pick = RangeMap<Ticket>::Entry;

    // A queue that is no longer named goes on as it was until its last job is done.
    void configure(const Queues& queues);
    [[nodiscard]] Expected<> check_queue(std::string_view name) const;

    void enqueue(IdRange ids, const Ticket& ticket);
    std::optional<Ticket> withdraw(JobId id);
    [[nodiscard]] bool is_waiting(JobId id) const;

    // The next job that fits, which now holds its slot.
    std::optional<Pick> take_next();
    // For a job that is found running after a restart.
    void occupy(const Ticket& ticket);
    void release(const Ticket& ticket);

    [[nodiscard]] std::uint64_t waiting() const;
    [[nodiscard]] std::vector<QueueLoad> loads() const;

private:
    struct Queue {
        QueueSettings settings{.slots = 1};
        bool named = false;
        std::uint32_t running = 0;
        RangeMap<Ticket> waiting;
    };

    std::map<std::string, Queue, std::less<>> queues_;
};

}  // namespace cgjob
