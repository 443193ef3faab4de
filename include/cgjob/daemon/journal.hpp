#pragma once

#include <optional>

#include "cgjob/store/queries.hpp"

namespace cgjob::daemon {

// Its start, or with a result its end.
struct AttemptNews {
    AttemptId id;
    std::optional<Result> result;
};

// The entry never names the command, which may hold secrets. A batch's jobs get one only when they go
// wrong, as a million would flood the journal.
void journal_attempt(store::Database& database, const AttemptNews& news);

}  // namespace cgjob::daemon
