#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/gates.hpp"
#include "cgjob/core/lanes.hpp"

namespace cgjob {

// Every queued job. One that is not held, not early and not behind a shut gate is in the lanes as well.
class WaitingRoom {
public:
    using Entry = RangeMap<Ticket>::Entry;

    struct UserLoad {
        std::uint64_t jobs = 0;
        std::uint64_t passed_inputs = 0;
    };

    void add(IdRange ids, const Ticket& ticket);
    std::optional<Ticket> withdraw(JobId id);
    std::vector<Entry> withdraw_all(std::span<const IdRange> ranges);
    // False if that changes nothing.
    bool set_held(JobId id, bool held);

    // Lets go of the jobs whose time has come.
    void advance(WallTime now);
    [[nodiscard]] std::optional<WallTime> next_start_time() const;

    // Whether one waits for a start within the minute, or for one of a limited number of retries.
    [[nodiscard]] bool has_job_due_soon() const;

    void define_gate(GateId gate, Causes causes, std::uint64_t unfinished);
    // Returns the jobs that needed it to succeed, if it did not; they wait no longer.
    std::vector<Entry> cause_finished(JobId cause, bool succeeded);
    void cause_revived(JobId cause);

    [[nodiscard]] const RangeMap<Ticket>& jobs() const { return jobs_; }
    [[nodiscard]] std::uint64_t in_queue(const std::string& queue) const;
    [[nodiscard]] const std::map<std::string, std::uint64_t>& by_queue() const { return by_queue_; }
    [[nodiscard]] UserLoad of_user(std::uint32_t uid) const {
        return by_user_.contains(uid) ? by_user_.at(uid) : UserLoad{};
    }
    // The highest id that has ever been here.
    [[nodiscard]] JobId newest() const { return newest_; }
    [[nodiscard]] const Gates& gates() const { return gates_; }
    [[nodiscard]] std::vector<Rank> heads() const { return lanes_.heads(); }
    [[nodiscard]] const IdSet& peers_of(const Ticket& ready) const { return lanes_.peers_of(ready); }

private:
    [[nodiscard]] bool is_ready(const Ticket& ticket) const;
    void place(IdRange ids, const Ticket& ticket);
    void reconsider(GateId gate);

    RangeMap<Ticket> jobs_;
    std::map<std::string, std::uint64_t> by_queue_;
    std::map<WallTime, IdSet> early_;
    std::map<std::uint32_t, UserLoad> by_user_;
    JobId newest_;
    WallTime now_;
    Gates gates_;
    Lanes lanes_;
};

}  // namespace cgjob
