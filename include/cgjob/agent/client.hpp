#pragma once

#include "cgjob/slurm/protocol.hpp"

namespace cgjob::agent {

// Runs one of Slurm's clients to its end. It is killed if it takes too long, or if `daemon` is hung up.
slurm::Answer run_client(const slurm::request::Run& run, int daemon);

}  // namespace cgjob::agent
