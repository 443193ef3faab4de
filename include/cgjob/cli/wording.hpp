#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cgjob/core/job_record.hpp"

// Values as people read them.
namespace cgjob::cli {

// On one harmless line that a shell reads back as the same words.
std::string quoted_command(std::span<const std::string> words);
std::string quoted_argument(const std::string& word);

// "2027-03-01 14:05:09", in the local zone.
std::string local_time(WallTime time);
// "14:05:09" for today, else "Mar 01 14:05".
std::string brief_time(WallTime time, WallTime now);
// "250ms", "4.2s", "3min 20s", "2d 5h".
std::string human_duration(Duration duration);
// "1.5 GiB".
std::string human_size(std::uint64_t bytes);
// "[###   ]", with this width between the brackets.
std::string gauge_of(std::uint64_t part, std::uint64_t whole, std::size_t width);

// "1 job", "2 jobs".
std::string job_count(std::uint64_t count);
// "2 success, 1 timeout": those of the names that the totals count at all.
std::string counts_of(const Totals& totals, std::span<const std::string_view> names);
std::uint64_t total_of(const Totals& totals, std::string_view name);

// The names of the results that count as failures: all but success and cancelled.
std::vector<std::string> failed_results();
std::uint64_t failures_in(const Totals& totals);

// How long its attempt has run, if it has begun.
std::optional<Duration> running_time(const JobRecord& job, WallTime now);

}  // namespace cgjob::cli
