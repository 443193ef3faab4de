#pragma once

#include <cstdint>
#include <optional>

#include "cgjob/core/option_table.hpp"

namespace cgjob {

// The config's [users] table: what each user of the system runner but root may have.
struct Quota {
    std::uint64_t queued = 0;  // unfinished jobs
    std::optional<std::uint32_t> running;
    std::optional<std::uint64_t> bytes;
};

OptionTable<Quota> quota_options();

// What a user may still add.
struct Allowance {
    std::uint64_t jobs = UINT64_MAX;
    std::uint64_t bytes = UINT64_MAX;

    [[nodiscard]] Expected<> check(std::uint64_t more_jobs, std::uint64_t more_bytes) const;
};

// How much more a user may store. Without a limit of its own it is no more than will then be free, so one
// user never takes more than half of the room that the others have left.
std::uint64_t bytes_left(std::optional<std::uint64_t> limit, std::uint64_t stored, std::uint64_t free);

}  // namespace cgjob
