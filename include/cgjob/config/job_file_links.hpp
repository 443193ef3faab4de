#pragma once

#include <set>
#include <span>

#include "cgjob/config/job_file.hpp"

// The dependencies between the jobs of a file.
namespace cgjob::config {

using JobNames = std::set<std::string_view>;

// One word of after-ok or after-end as the runner takes it. A job's name wins over any other reading.
Expected<std::vector<std::string>> spell_references(std::string_view word, const JobNames& names);

struct Link {
    const NamedJob* job;
    std::string_view option;  // by which it waits for the next
};

// Jobs that each wait for the next, and the last for the first. Empty if there are none.
std::vector<Link> find_cycle(std::span<const NamedJob> jobs);

}  // namespace cgjob::config
