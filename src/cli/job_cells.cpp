#include "cgjob/cli/job_cells.hpp"

#include "cgjob/cli/wording.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

constexpr Column job_column_rows[] = {
    {"ID", true},
    {"STATE"},
    {.heading = "USER", .least = 8, .dispensable = 4},
    {.heading = "QUEUE", .least = 7, .dispensable = 5},
    {.heading = "NAME", .least = 10, .dispensable = 1},
    {.heading = "STARTED", .dispensable = 6},
    {.heading = "TIME", .numeric = true, .dispensable = 2},
    {.heading = "STATUS", .least = 12, .dispensable = 3},
    {.heading = "COMMAND", .least = 16},
};

std::string state_in_words(const JobRecord& job) {
    if (job.result == Result::failure && job.exit_code) return fmt::format("failure {}", *job.exit_code);
    if (job.result == Result::signal && job.signal) return "signal " + signal_name(job.signal->value);
    if (job.result) return std::string(name_of(*job.result));
    if (job.reason && job.reason != Reason::slots) return fmt::format("queued ({})", name_of(*job.reason));
    return std::string(name_of(job.state));
}

}  // namespace

Tone tone_of(const JobRecord& job) {
    if (job.result == Result::success) return Tone::good;
    if (job.result) return job.result == Result::cancelled ? Tone::wary : Tone::bad;
    if (job.state == JobState::queued) return Tone::plain;
    return job.state == JobState::running ? Tone::busy : Tone::wary;
}

Span text_cell(const std::optional<std::string>& text) {
    return text && !text->empty() ? Span{sys::printable(*text)} : Span{"-", Tone::faint};
}

Span id_cell(const JobRecord& job) {
    return {fmt::to_string(job.id.value)};
}

Span state_cell(const JobRecord& job) {
    return {state_in_words(job), tone_of(job)};
}

Span user_cell(const JobRecord& job, std::string_view reader) {
    return {sys::printable(job.user), job.user == reader ? Tone::faint : Tone::plain};
}

Span queue_cell(const JobRecord& job) {
    return {sys::printable(job.queue), job.queue == default_queue ? Tone::faint : Tone::plain};
}

Span command_cell(const JobRecord& job) {
    return text_cell(quoted_command(job.argv.words));
}

std::span<const Column> job_columns() {
    return job_column_rows;
}

Row job_row(const JobRecord& job, std::string_view reader, WallTime now) {
    const auto time = running_time(job, now);
    return {id_cell(job),
            state_cell(job),
            user_cell(job, reader),
            queue_cell(job),
            text_cell(job.name),
            text_cell(job.started_at ? brief_time(*job.started_at, now) : ""),
            text_cell(time ? human_duration(*time) : ""),
            text_cell(job.status_text),
            command_cell(job)};
}

std::string totals_in_words(const Totals& totals) {
    const std::string results = counts_of(totals, Names<Result>::all);
    return counts_of(totals, Names<JobState>::all) + (results.empty() ? "" : fmt::format(" ({})", results));
}

std::uint64_t jobs_in(const Totals& totals) {
    std::uint64_t count = 0;
    for (const auto state : Names<JobState>::all) count += total_of(totals, state);
    return count;
}

}  // namespace cgjob::cli
