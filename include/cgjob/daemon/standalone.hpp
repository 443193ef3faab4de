#pragma once

namespace cgjob::daemon {

// Each returns the exit status.

// Runs a standalone runner until it stops.
int run_standalone();
// Starts one in the background unless there is one, and returns once it is ready or has failed.
int detach_standalone();

}  // namespace cgjob::daemon
