#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

#include "cgjob/core/job_record.hpp"
#include "cgjob/core/queue_load.hpp"

// Each is one line with no newline, and in ASCII, so that no control character reaches a terminal.
namespace cgjob::cli {

std::string job_json(const JobRecord& job);
std::string event_json(const JobEvent& event);
std::string queues_json(std::span<const QueueLoad> queues);
// Without an id, it is a job that would be stored.
std::string named_job_json(const std::string& name, std::optional<JobId> id,
                           std::optional<std::uint64_t> batch);
std::string numbers_json(std::initializer_list<std::pair<const char*, std::uint64_t>> fields);

}  // namespace cgjob::cli
