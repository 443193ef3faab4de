#pragma once

#include <span>

#include "cgjob/store/queries.hpp"
#include "cgjob/sys/fd.hpp"

// The folder of outputs that are too large for the store, or still growing.
namespace cgjob::daemon {

// None if there is no such file.
std::optional<std::uint64_t> output_file_size(int directory, AttemptId id);
void remove_output_file(int directory, AttemptId id);
JobId highest_output_id(int directory);

// For reading, wherever it is kept.
sys::Fd open_output(int directory, const store::StoredOutput& output);

}  // namespace cgjob::daemon
