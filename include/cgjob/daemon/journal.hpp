#pragma once

#include <optional>

#include "cgjob/store/queries.hpp"

namespace cgjob::daemon {

// Its start, or with a result its end.
struct AttemptNews {
    AttemptId id;
    std::optional<Result> result;
};

// An entry never names the command, which may hold secrets. A flood would have journald drop the entries
// that matter, so jobs that go well get none in a batch, or beyond a hundred a second.
class Journal {
public:
    void tell(store::Database& database, const AttemptNews& news);

private:
    bool is_in_batch(store::Database& database, JobId job);

    MonoTime paid_until_;
    std::optional<IdRange> latest_batch_;
};

}  // namespace cgjob::daemon
