#pragma once

#include "cgjob/cli/columns.hpp"
#include "cgjob/core/job_record.hpp"

// A job in a table, for list and top.
namespace cgjob::cli {

Tone tone_of(const JobRecord& job);

// Made harmless; a faint dash if there is nothing.
Span text_cell(const std::optional<std::string>& text);

Span id_cell(const JobRecord& job);
// "running", "queued (held)", "failure 2".
Span state_cell(const JobRecord& job);
// Faint for the reader's own job, and for the default queue.
Span user_cell(const JobRecord& job, std::string_view reader);
Span queue_cell(const JobRecord& job);
Span command_cell(const JobRecord& job);

std::span<const Column> job_columns();
Row job_row(const JobRecord& job, std::string_view reader, WallTime now);

// "3 queued, 1 running, 5 finished (4 success, 1 timeout)".
std::string totals_in_words(const Totals& totals);
std::uint64_t jobs_in(const Totals& totals);

}  // namespace cgjob::cli
