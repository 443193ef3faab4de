#include "core/simulation_daemon.hpp"

namespace cgjob::simulation {

FakeDaemon::FakeDaemon(World& world, FakeStore& store, FakeKeeper& keeper, const Now& now)
    : world_(world), store_(store), keeper_(keeper), now_(now) {
    restart();
}

void FakeDaemon::step(Event event) {
    if (std::holds_alternative<event::KeeperGone>(event)) {
        greeted_ = false;
        orders_.clear();
    } else if (const auto* disk = std::get_if<event::DiskLow>(&event)) {
        disk_low_ = disk->low;
    } else if (const auto* closing = std::get_if<event::Closing>(&event)) {
        starts_forbidden_ = starts_forbidden_ || closing->mode != StopMode::drain;
    }
    const bool decides = std::holds_alternative<event::TurnEnded>(event);
    Effects effects;
    runner_.step(std::move(event), now_, effects);
    for (Change& change : effects.changes) {
        if (const auto* assigned = std::get_if<change::Assigned>(&change); assigned != nullptr && decides) {
            require(!starts_forbidden_ && !disk_low_, "a job was assigned when none may start", assigned->id);
        }
        store_.apply(std::move(change));
    }
    for (const Order& order : effects.orders) {
        if (const auto* offer = std::get_if<order::Offer>(&order)) {
            require(!starts_forbidden_ && !disk_low_, "a job was offered when none may start", offer->id);
            store_.note_slots(offer->id);
        }
        orders_.push_back(order);
    }
}

void FakeDaemon::submit(const std::string& queue, std::uint64_t count, bool rerunnable) {
    if (!runner_.admit(queue)) return;
    const Ticket ticket{.queue = queue, .reruns_left = rerunnable ? most_reruns : 0};
    const IdRange ids = store_.add(ticket, count);
    for (JobId id = ids.first; id <= ids.last; ++id) {
        world_.jobs[id] = {.queue = queue, .rerunnable = rerunnable};
        unanswered_submissions_.push_back(id);
    }
    step(event::Queued{.ids = ids, .ticket = ticket});
}

void FakeDaemon::cancel(JobId job, CancelRequest request) {
    world_.jobs.at(job).cancel_asked = true;
    unanswered_cancels_.push_back(job);
    step(event::Cancel{.ids = {job, job}, .request = request});
}

void FakeDaemon::set_slots(const std::string& queue, std::uint32_t slots) {
    store_.set_slots(queue, slots);
    step(event::QueuesSet{.queues = store_.queues()});
}

void FakeDaemon::receive() {
    const bool greeting = std::holds_alternative<report::Greeting>(keeper_.outbox.front());
    step(std::move(keeper_.outbox.front()));
    keeper_.outbox.pop_front();
    if (!greeting) return;
    greeted_ = true;
    lifecycle_.become_ready();
}

void FakeDaemon::decide() {
    step(event::TurnEnded{});
}

void FakeDaemon::send_orders(std::size_t most) {
    for (std::size_t sent = 0; sent < most && sent < orders_.size(); ++sent) {
        if (keeper_.connected()) keeper_.inbox.push_back(orders_[sent]);
    }
    orders_.clear();
}

void FakeDaemon::reply() {
    for (const JobId job : unanswered_submissions_) world_.accepted.insert(job);
    for (const JobId job : unanswered_cancels_) world_.jobs.at(job).cancel_acknowledged = true;
    unanswered_submissions_.clear();
    unanswered_cancels_.clear();
}

void FakeDaemon::recover_from_failed_commit() {
    keeper_.disconnect();
    greeted_ = false;
    orders_.clear();
    unanswered_submissions_.clear();
    unanswered_cancels_.clear();
    store_.rollback();
    runner_ = Runner(lifecycle_);
    if (disk_low_) step(event::DiskLow{.low = true});
    for (Event& event : store_.recover()) step(std::move(event));
}

void FakeDaemon::restart() {
    lifecycle_ = {};
    starts_forbidden_ = false;
    recover_from_failed_commit();
}

}  // namespace cgjob::simulation
