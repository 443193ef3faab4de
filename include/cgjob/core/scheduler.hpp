#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/claims.hpp"
#include "cgjob/core/job_state.hpp"
#include "cgjob/core/occupancy.hpp"
#include "cgjob/core/queue_load.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/turns.hpp"
#include "cgjob/core/waiting_room.hpp"

namespace cgjob {

struct Explanation {
    Reason reason;
    std::string words;
};

// Says which waiting job may start, and is told what has finished. No decision scans the waiting jobs.
//
// A job that does not fit is passed by later ones for as long as earlier ones are in its way. Once it would
// fit but for later ones, its resources are kept for it. So nothing idles for a job that could not start
// anyway, and no job waits for more than one round of those behind it.
//
// Users take turns, and ranks order only one user's jobs. Another user's job is earlier if it was running
// before this one was submitted.
class Scheduler {
public:
    struct Placement {
        JobId id;
        Ticket ticket;
        Holdings holdings;
        JobId newest_at_start;
    };

    // Jobs that would start in this order, each when a job of their queue has ended, however it ended.
    struct Succession {
        std::uint32_t slots = 0;
        std::vector<JobId> jobs;
    };

    // A queue that is no longer named goes on, with one slot, until its last job is done.
    void configure(Queues queues) { queues_ = std::move(queues); }
    void set_resources(Resources resources) { resources_ = std::move(resources); }
    void set_pressure(Pressure pressure) { pressure_ = pressure; }
    // Root has no limit on running jobs. Users who are `full` may store no more, and so start nothing.
    void set_users(std::optional<std::uint32_t> most_running, std::set<std::uint32_t> full);
    [[nodiscard]] bool is_full(std::uint32_t uid) const { return full_users_.contains(uid); }
    [[nodiscard]] std::uint64_t unfinished_of(std::uint32_t uid) const {
        return room_.of_user(uid).jobs + occupancy_.of_user(uid);
    }
    void pause(const std::string& queue) { queues_.at(queue).paused = true; }

    [[nodiscard]] Expected<> check_queue(std::string_view name) const;
    [[nodiscard]] const Queues& queues() const { return queues_; }
    [[nodiscard]] const QueueSettings& settings(std::string_view queue) const;
    [[nodiscard]] const Resources& resources() const { return resources_; }

    WaitingRoom& room() { return room_; }
    [[nodiscard]] const WaitingRoom& room() const { return room_; }
    void define_gate(GateId gate, Causes causes);

    // The next job that fits, which now holds its slot and its resources.
    std::optional<Placement> take_next();
    // At most so many; none where a job's end could lead to another choice.
    [[nodiscard]] Succession succession(const std::string& queue, std::size_t most) const;
    // Until it is reclaimed, the slots of the ticket's queue are filled only through `take`.
    void lend(const Ticket& ticket, std::uint32_t slots) { loans_[ticket.queue] = {ticket.uid, slots}; }
    void reclaim(const std::string& queue) { loans_.erase(queue); }
    [[nodiscard]] bool is_lent(const std::string& queue) const { return loans_.contains(queue); }
    // Gives a waiting job its slot, and these resources.
    Placement take(JobId id, Holdings holdings = {});
    // For a job that is found running after a restart.
    void occupy(const Placement& placement);
    void release(JobId id, const Ticket& ticket);
    // What a running job would hold if it asked for this much memory, if there is room.
    [[nodiscard]] Expected<Holdings> resized(JobId id, const Ticket& ticket, const Demand& demand) const;

    [[nodiscard]] std::uint64_t waiting() const { return room_.jobs().size(); }
    // Whether a local job would start on an idle machine that is not under pressure.
    [[nodiscard]] bool has_startable_job() const;
    [[nodiscard]] bool is_idle(const std::string& queue) const;
    [[nodiscard]] bool needs_pressure() const;
    // Without the settings.
    [[nodiscard]] std::vector<QueueLoad> loads() const;

    // For a job that is waiting. `disk_low` is the runner's to know.
    [[nodiscard]] Explanation explain(JobId id, bool disk_low) const;

private:
    struct Loan {
        std::uint32_t uid = 0;
        std::uint32_t slots = 0;
    };

    [[nodiscard]] bool only_frees_its_slot(JobId id, const Ticket& ticket) const;
    [[nodiscard]] const Ticket* unrivalled_head(const std::string& queue) const;
    [[nodiscard]] std::uint32_t lent_to(std::uint32_t uid, std::string_view other_than_queue = "") const;
    [[nodiscard]] bool has_slot(const Occupancy& occupancy, const Ticket& ticket) const;
    [[nodiscard]] bool user_is_at_limit(const Occupancy& occupancy, std::uint32_t uid) const;
    void reconsider_claim(Rank head, const Ticket& ticket, const Ledger& ledger);
    [[nodiscard]] bool is_paused(const Ticket& ticket) const;
    [[nodiscard]] bool under_pressure(const QueueSettings& queue) const;
    [[nodiscard]] std::string explain_dependency(GateId gate) const;
    [[nodiscard]] std::optional<std::string> explain_shortage(const Demand& demand) const;

    Queues queues_;
    Resources resources_;
    Pressure pressure_;
    WaitingRoom room_;
    std::map<Rank, Placement> running_;
    IdSet running_ids_;
    Occupancy occupancy_;
    Claims claims_;
    Turns turns_;
    std::map<std::string, Loan> loans_;
    std::optional<std::uint32_t> most_running_;
    std::set<std::uint32_t> full_users_;
};

}  // namespace cgjob
