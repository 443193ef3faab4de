#include "core/simulation_store.hpp"

namespace cgjob::simulation {

IdRange FakeStore::add(const Ticket& ticket, std::uint64_t count) {
    const JobId first = last_job() + 1;
    new_jobs_.insert(new_jobs_.end(), count, ticket);
    return {first, last_job()};
}

void FakeStore::apply(Change change) {
    if (const auto* assigned = std::get_if<change::Assigned>(&change)) note_slots(assigned->id);
    changes_.push_back(std::move(change));
}

void FakeStore::commit() {
    for (Ticket& ticket : new_jobs_) rows_.emplace(JobId{rows_.size() + 1}, Row{.ticket = std::move(ticket)});
    for (const Change& change : changes_) std::visit([&](const auto& what) { write(what); }, change);
    queues_ = new_queues_;
    new_jobs_.clear();
    changes_.clear();
}

void FakeStore::rollback() {
    new_queues_ = queues_;
    new_jobs_.clear();
    changes_.clear();
    world_->jobs.erase(world_->jobs.upper_bound(last_job()), world_->jobs.end());
}

std::vector<Event> FakeStore::recover() const {
    std::vector<Event> events;
    events.reserve(rows_.size() + 1);
    events.emplace_back(event::QueuesSet{.queues = queues_});
    for (const auto& [id, row] : rows_) {
        if (row.stage) {
            const ActiveAttempt attempt{
                .ticket = row.ticket, .keeper = row.keeper, .stage = *row.stage, .cancel = row.cancel};
            events.emplace_back(event::Recovered{.job = id, .attempt = attempt});
        } else if (!row.result) {
            events.emplace_back(event::Queued{.ids = {id, id}, .ticket = row.ticket});
        }
    }
    if (!offered_.jobs.empty()) events.emplace_back(event::OffersRecovered{offered_});
    return events;
}

FakeStore::Row& FakeStore::under_way(AttemptId id) {
    Row& row = rows_.at(id.job);
    require(row.stage && row.ticket.attempts == id.number, "news of an attempt that is not under way", id);
    return row;
}

void FakeStore::write(const change::Assigned& assigned) {
    const AttemptId id = assigned.id;
    Row& row = rows_.at(id.job);
    require(!row.stage && !row.result, "a job that is not queued was assigned", id);
    require(id.number == row.ticket.attempts + 1, "attempts are not numbered in order", id);
    require(!world_->jobs.at(id.job).cancel_acknowledged, "a cancelled job was assigned", id);
    row.ticket.attempts = id.number;
    row.stage = ActiveAttempt::Stage::assigned;
    row.keeper = assigned.keeper;
    row.attempt_result.reset();
    if (!world_->runs[id].started)
        world_->runs[id] = {.slots = slots_at_assignment_.at(id), .keeper = assigned.keeper};
}

void FakeStore::write(const change::Offered& offered) {
    for (const auto& [job, row] : rows_) {
        const AttemptId next{job, row.ticket.attempts + 1};
        if (offered.jobs.contains(job)) {
            require(!row.stage && !row.result, "a job that is not queued was offered", next);
            world_->runs.try_emplace(
                next, World::Run{.slots = slots_at_assignment_.at(next), .keeper = offered.keeper});
        } else if (const auto run = world_->runs.extract(next)) {
            require(!run.mapped().started, "an offer was withdrawn after its start", next);
        }
    }
    offered_ = offered;
}

void FakeStore::write(const report::Started& started) {
    Row& row = under_way(started.id);
    require(row.stage == ActiveAttempt::Stage::assigned, "a start was stored twice or late", started.id);
    row.stage = ActiveAttempt::Stage::running;
}

void FakeStore::write(const report::Signalled& signalled) {
    Row& row = under_way(signalled.id);
    require(row.stage != ActiveAttempt::Stage::stopping, "a stop was stored twice", signalled.id);
    row.stage = ActiveAttempt::Stage::stopping;
}

void FakeStore::write(const change::CancelRequested& cancel) {
    Row& row = rows_.at(cancel.job);
    require(cancel.request > row.cancel, "a cancel was weakened", {cancel.job});
    row.cancel = cancel.request;
}

void FakeStore::write(const change::AttemptEnded& ended) {
    Row& row = under_way(ended.report.id);
    world_->check_result(ended.report.id, ended.verdict.result);
    row.stage.reset();
    row.attempt_result = ended.verdict.result;
}

void FakeStore::write(const change::Requeued& requeued) {
    Row& row = rows_.at(requeued.after.job);
    require(row.attempt_result == Result::interrupted && world_->jobs.at(requeued.after.job).rerunnable,
            "a job went back in the queue without the right to", requeued.after);
    row.ticket.reruns_left = requeued.reruns_left;
}

void FakeStore::write(const change::Finished& finished) {
    const AttemptId id = finished.last;
    Row& row = rows_.at(id.job);
    const World::Job& job = world_->jobs.at(id.job);
    require(!row.result, "a job has two results", id);
    require(!row.stage, "a job finished with an attempt under way", id);
    require(
        finished.result == row.attempt_result || (finished.result == Result::cancelled && job.cancel_asked),
        "a job's result is not its last attempt's", id);
    require(finished.result != Result::interrupted || !job.rerunnable || job.cancel_asked ||
                id.number > most_reruns,
            "a rerunnable job was not run again", id);
    row.result = finished.result;
}

}  // namespace cgjob::simulation
