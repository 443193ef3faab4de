#pragma once

#include <cstddef>
#include <initializer_list>

namespace cgjob::shim {

// Sends the signals to every process below this one, and returns how many there are. The job's cgroup is
// Slurm's, if it has one, so they are found through /proc; as this is a subreaper, none can slip out.
std::size_t signal_descendants(std::initializer_list<int> signals);

}  // namespace cgjob::shim
