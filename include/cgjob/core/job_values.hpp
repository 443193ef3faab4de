#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/job_options.hpp"

// The spellings that only job options have. Where a limit is read, "infinity" is none.
namespace cgjob {

Expected<std::string> parse_label(std::string_view word);
Expected<std::string> parse_path(std::string_view word);
Expected<std::uint32_t> parse_umask(std::string_view word);
Expected<std::optional<Duration>> parse_timeout(std::string_view word);
Expected<> add_variable(std::vector<std::string>& variables, std::string_view word);

Expected<std::optional<std::uint64_t>> parse_size_limit(std::string_view word, std::uint64_t least);
Expected<std::optional<std::uint32_t>> parse_task_limit(std::string_view word);
// "150%" or "1.5", as microseconds a second.
Expected<std::optional<std::uint64_t>> parse_cpu_quota(std::string_view word);
Expected<std::uint32_t> parse_retries(std::string_view word);

// Ids, ranges, "last" and "batch:N", with commas or white space between; or one "name:NAME".
Expected<> add_references(JobReferences& references, std::string_view list);
// With commas between.
Expected<> add_needs(Demand& demand, std::string_view list);

}  // namespace cgjob
