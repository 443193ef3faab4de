#pragma once

#include <map>
#include <vector>

#include "cgjob/core/runner.hpp"
#include "core/simulation_world.hpp"

namespace cgjob::simulation {

// Keeps what the real store keeps for recovery. Each write is judged against the world as it is committed.
class FakeStore {
public:
    struct Row {
        Ticket ticket;
        std::optional<ActiveAttempt::Stage> stage;  // of the attempt under way
        KeeperId keeper;
        CancelRequest cancel = CancelRequest::none;
        std::optional<Result> attempt_result;  // of the latest attempt
        std::optional<Result> result;

        bool operator==(const Row&) const = default;
    };
    using Rows = std::map<JobId, Row>;

    FakeStore(World& world, Queues queues)
        : world_(&world), queues_(queues), new_queues_(std::move(queues)) {}

    IdRange add(const Ticket& ticket, std::uint64_t count);
    void set_slots(const std::string& queue, std::uint32_t slots) { new_queues_.at(queue).slots = slots; }
    void apply(Change change);
    void note_slots(AttemptId id) {
        slots_at_assignment_[id] = new_queues_.at(world_->jobs.at(id.job).queue).slots;
    }
    void commit();
    void rollback();

    [[nodiscard]] std::vector<Event> recover() const;

    [[nodiscard]] const Rows& rows() const { return rows_; }
    // These two count what is not committed yet.
    [[nodiscard]] const Queues& queues() const { return new_queues_; }
    [[nodiscard]] JobId last_job() const { return JobId{rows_.size() + new_jobs_.size()}; }

private:
    Row& under_way(AttemptId id);

    void write(const change::Assigned& assigned);
    void write(const change::Offered& offered);
    void write(const report::Started& started);
    void write(const report::Signalled& signalled);
    void write(const change::CancelRequested& cancel);
    void write(const change::AttemptEnded& ended);
    void write(const change::Requeued& requeued);
    void write(const change::Finished& finished);
    template <class Other>
    static void write(const Other&) {
        require(false, "a change that nothing in these histories asks for", {});
    }

    World* world_;
    Rows rows_;
    Queues queues_;
    change::Offered offered_;

    // The open transaction.
    Queues new_queues_;
    std::vector<Ticket> new_jobs_;
    std::vector<Change> changes_;
    std::map<AttemptId, std::uint32_t> slots_at_assignment_;
};

}  // namespace cgjob::simulation
