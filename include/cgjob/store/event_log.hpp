#pragma once

#include <cstdint>
#include <vector>

#include "cgjob/core/job_record.hpp"
#include "cgjob/store/meter.hpp"

namespace cgjob::store {

// Events are numbered from 1 without gaps, in the transaction of the change that they tell of.
class EventLog {
public:
    EventLog(Database& database, Meter& meter);

    [[nodiscard]] std::uint64_t last() const { return last_; }

    // Numbers it, and as many like it for the `count - 1` jobs after its own.
    void add(const JobEvent& event, std::uint64_t count = 1);
    // From the oldest kept if `since` is 0. Throws Errc::events_expired rather than leave a gap.
    std::vector<JobEvent> after(std::uint64_t since, std::size_t limit);

    // Drops at most this many rows, sparing the latest events, which clients may not have read yet.
    void trim(std::uint64_t most_rows);

private:
    Database* database_;
    Meter* meter_;
    std::uint64_t last_;
};

}  // namespace cgjob::store
