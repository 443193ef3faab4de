#pragma once

#include <cstdint>
#include <string>

#include "cgjob/core/job_state.hpp"
#include "cgjob/store/database.hpp"

namespace cgjob::store {

inline constexpr const char* store_file_name = "store.db";

// A job's state as it is stored. The order puts the jobs that change next to each other in the index,
// so that a commit writes few pages.
enum class Phase : std::uint8_t { finished, stopping, paused, running, assigned, queued };

// An assigned job reads as queued until its process is known to exist.
JobState state_of(Phase phase);

// The version that this release writes, in PRAGMA user_version.
int schema_version();

// Whole or not at all, so that an empty file is damage and never a new store.
void create_store(const std::string& path);

// Makes the store if there is none, and migrates an older one. One that is damaged (Errc::bad_store)
// or from a newer release (Errc::newer_store) is left as it is.
Database open_store(const std::string& path);

}  // namespace cgjob::store
