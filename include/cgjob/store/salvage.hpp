#pragma once

#include <cstdint>
#include <string>

#include "cgjob/core/ids.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob::store {

struct Salvaged {
    std::uint64_t jobs = 0;
    std::string damaged_copy;
};

// Replaces the store with a new one that has every row that can still be read, and keeps the old files
// under another name. No id up to `highest_seen` is given out again.
Salvaged salvage(const std::string& path, JobId highest_seen, WallTime now);

}  // namespace cgjob::store
