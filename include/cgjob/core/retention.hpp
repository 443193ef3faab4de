#pragma once

#include <cstdint>
#include <optional>

#include "cgjob/core/option_table.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// The config's [retention] table: bounds on finished jobs. None is no bound.
struct Retention {
    std::optional<Duration> age;
    std::optional<std::uint64_t> count;
    std::optional<std::uint64_t> bytes;  // of output

    bool operator==(const Retention&) const = default;
};

OptionTable<Retention> retention_options();

// Goes through the finished jobs from the oldest, and says which must go.
class RetentionPass {
public:
    enum class Verdict { erase, keep, keep_all_the_rest };

    RetentionPass(const Retention& policy, std::uint64_t count, std::uint64_t bytes, WallTime now)
        : policy_(policy), count_(count), bytes_(bytes), now_(now) {}

    Verdict judge(WallTime finished_at, std::uint64_t output_bytes, bool needed);
    // When the next job that was kept gets too old.
    [[nodiscard]] std::optional<WallTime> next_expiry() const { return next_expiry_; }

private:
    Retention policy_;
    std::uint64_t count_;
    std::uint64_t bytes_;
    WallTime now_;
    std::optional<WallTime> next_expiry_;
};

}  // namespace cgjob
