#pragma once

#include <span>

#include "cgjob/store/queries.hpp"
#include "cgjob/sys/fd.hpp"

// The folder of outputs that are too large for the store, or still growing.
namespace cgjob::daemon {

bool output_file_exists(int directory, AttemptId id);
void remove_output_file(int directory, AttemptId id);
JobId highest_output_id(int directory);

// For reading, wherever it is kept.
sys::Fd open_output(int directory, const store::StoredOutput& output);

}  // namespace cgjob::daemon
