#pragma once

#include <set>

#include "cgjob/config/job_file.hpp"

namespace cgjob::config {

using JobNames = std::set<std::string_view>;

bool is_dependency_option(std::string_view option);

// One word of after-ok or after-end as the runner takes it. A job's name wins over any other reading.
Expected<std::vector<std::string>> spell_references(std::string_view word, const JobNames& names);

}  // namespace cgjob::config
