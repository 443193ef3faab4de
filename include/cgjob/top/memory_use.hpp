#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cgjob::top {

// What the cgroup uses now, in bytes; without the memory controller, the sum of its processes' resident
// sets. None if it cannot be read.
std::optional<std::uint64_t> memory_use(const std::string& cgroup_path);

}  // namespace cgjob::top
