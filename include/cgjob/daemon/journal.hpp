#pragma once

#include "cgjob/store/queries.hpp"

namespace cgjob::daemon {

// One entry for what an attempt has come to: started, or ended. It never names the command, which may
// hold secrets. A batch's jobs get one only when they go wrong, as a million would flood the journal.
void journal_attempt(store::Database& database, AttemptId id);

}  // namespace cgjob::daemon
