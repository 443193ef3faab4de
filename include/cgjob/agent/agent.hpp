#pragma once

#include "cgjob/sys/fd.hpp"

// cgjob-agent does for the daemon all that must be done as a job's owner, or that may hang: it runs Slurm's
// clients and touches the spool. It decides nothing and remembers nothing.
namespace cgjob::agent {

// Until the daemon hangs up.
void serve(const sys::Fd& daemon);

}  // namespace cgjob::agent
