#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cgjob/core/job_state.hpp"
#include "cgjob/core/option_table.hpp"

namespace cgjob {

// Kept for a queue that pauses after failures or has an on-idle command.
struct Tally {
    std::uint32_t failures_in_a_row = 0;
    // By Result, since the queue was last idle.
    std::array<std::uint64_t, Names<Result>::all.size()> results{};

    bool operator==(const Tally&) const = default;
    [[nodiscard]] std::uint64_t total() const;
};

// For the store.
std::string pack_tally(const Tally& tally);
Tally unpack_tally(std::string_view block);

// The options of the job that runs a queue's on-idle command.
OptionTexts on_idle_options(const std::string& queue, const Tally& tally);

}  // namespace cgjob
