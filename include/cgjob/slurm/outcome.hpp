#pragma once

#include <string>
#include <string_view>

#include "cgjob/slurm/protocol.hpp"

namespace cgjob::slurm {

// What is known of an attempt that will do no more.
struct Evidence {
    Sighting sighting;
    std::string state;  // Slurm's last word; empty if it has forgotten the job, or was not asked
    bool cancelled = false;
};

// The shim's ending, unless Slurm cut the job short. Nothing in it is taken on trust, as the job's owner can
// write the spool.
Ending ending_from(const Evidence& evidence, WallTime now);

// A node's clock may be wrong.
WallTime plausible(WallTime time, WallTime now);
// Another program's message as one line of bounded length.
std::string one_line(std::string_view text);

}  // namespace cgjob::slurm
