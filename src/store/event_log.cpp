#include "cgjob/store/event_log.hpp"

namespace cgjob::store {
namespace {

constexpr std::uint64_t events_spared = 10'000;

}  // namespace

EventLog::EventLog(Database& database, Meter& meter)
    : database_(&database),
      meter_(&meter),
      last_(
          database.value<std::uint64_t>("SELECT number + count - 1 FROM events ORDER BY number DESC LIMIT 1")
              .value_or(0)) {}

void EventLog::add(const JobEvent& event, std::uint64_t count) {
    database_->write("INSERT INTO events VALUES(?, ?, ?, ?, ?, ?, ?, ?, nullif(?, x''))", last_ + 1, count,
                     event.time, event.job, event.attempt, event.kind, event.state, event.result, event.text);
    last_ += count;
    meter_->add_to_job(event.job, Meter::row_bytes + event.text.size());
}

std::vector<JobEvent> EventLog::after(std::uint64_t since, std::size_t limit) {
    std::vector<JobEvent> events;
    if (since >= last_) return events;
    const auto start =
        database_->value<std::uint64_t>("SELECT max(number) FROM events WHERE number <= ?", since + 1);
    if (!start && since != 0) {
        fail(Errc::events_expired, "the events after {} were erased with their jobs; list the jobs again",
             since);
    }
    auto rows = database_->query("SELECT * FROM events WHERE number >= ? ORDER BY number", start.value_or(0));
    while (events.size() < limit && rows.next()) {
        JobEvent first;
        std::uint64_t count = 0;
        rows.read(first.number, count, first.time, first.job, first.attempt, first.kind, first.state,
                  first.result, first.text);
        for (auto index = since >= first.number ? since + 1 - first.number : 0;
             index < count && events.size() < limit; ++index) {
            JobEvent& event = events.emplace_back(first);
            event.number += index;
            event.job = first.job + index;
        }
    }
    return events;
}

void EventLog::trim(std::uint64_t most_rows) {
    if (last_ <= events_spared) return;
    database_->write(
        "DELETE FROM events WHERE number IN (SELECT number FROM events WHERE number <= ?1 ORDER BY number "
        "LIMIT ?2)"
        " AND number + count <= ?1",
        last_ - events_spared, most_rows);
}

}  // namespace cgjob::store
