#pragma once

#include <cstdint>

#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {

// Tells how many jobs a verb has acted on, and returns the exit status. `done` is a word such as "paused".
int report_count(const Invocation& invocation, const char* done, std::uint64_t count);

}  // namespace cgjob::cli
