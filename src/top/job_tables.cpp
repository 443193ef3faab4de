#include <algorithm>

#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/top/picture.hpp"

namespace cgjob::top {
namespace {

constexpr cli::Column running_columns[] = {
    {"ID", true},
    {"STATE"},
    {.heading = "USER", .least = 8, .dispensable = 6},
    {.heading = "QUEUE", .least = 7, .dispensable = 7},
    {.heading = "NAME", .least = 6, .dispensable = 3},
    {.heading = "TIME", .numeric = true, .dispensable = 1},
    {.heading = "CPU", .numeric = true, .dispensable = 2},
    {.heading = "MEMORY", .numeric = true, .dispensable = 5},
    {.heading = "STATUS", .least = 8, .dispensable = 4},
    {.heading = "COMMAND", .least = 8},
};

constexpr cli::Column waiting_columns[] = {
    {"ID", true},
    {"STATE"},
    {.heading = "USER", .least = 8, .dispensable = 3},
    {.heading = "QUEUE", .least = 7, .dispensable = 4},
    {.heading = "NAME", .least = 8, .dispensable = 2},
    {.heading = "REASON", .least = 28, .dispensable = 1},
    {.heading = "COMMAND", .least = 10},
};

// Without a part that is zero: "2h", not "2h 0min".
std::string round_duration(Duration duration) {
    std::string text = cli::human_duration(duration);
    if (text.ends_with(".0s")) return text.erase(text.size() - 3, 2);
    return text.substr(0, text.find(" 0"));
}

cli::Span time_cell(const Scene& scene, const JobRecord& job, WallTime now) {
    const auto time = cli::running_time(job, now);
    if (!time) return cli::text_cell({});
    const std::string used = *time < 1min ? fmt::format("{}s", *time / 1s) : cli::human_duration(*time);
    const auto known = scene.timeouts.find(job.id);
    if (known == scene.timeouts.end() || !known->second) return {used};
    const Duration timeout = *known->second;
    return {used + '/' + round_duration(timeout),
            *time >= timeout - timeout / 10 ? cli::Tone::wary : cli::Tone::plain};
}

cli::Row running_row(const Scene& scene, const JobRecord& job, std::size_t spark_width, WallTime now) {
    cli::Span cpu = cli::text_cell({});
    cli::Span memory = cpu;
    if (const auto trend = scene.trends.find({job.id, job.attempt}); trend != scene.trends.end()) {
        const auto& cores = trend->second.cores();
        const auto& bytes = trend->second.bytes();
        // No more samples may come once it is paused.
        if (!cores.empty())
            cpu = {fmt::format("{} {:3.0f}%", sparkline(cores, spark_width, 1),
                               job.state == JobState::paused ? 0 : cores.back() * 100)};
        if (!bytes.empty())
            memory = {fmt::format("{} {:>9}", sparkline(bytes, spark_width, 0),
                                  cli::human_size(static_cast<std::uint64_t>(bytes.back())))};
    }
    return {cli::id_cell(job),
            cli::state_cell(job),
            cli::user_cell(job, scene.reader),
            cli::queue_cell(job),
            cli::text_cell(job.name),
            time_cell(scene, job, now),
            cpu,
            memory,
            cli::text_cell(job.status_text),
            cli::command_cell(job)};
}

cli::Row waiting_row(const Scene& scene, const JobRecord& job) {
    const std::string reason = job.waiting_for.value_or(job.reason ? std::string(name_of(*job.reason)) : "");
    return {cli::id_cell(job),     {std::string(name_of(job.state))}, cli::user_cell(job, scene.reader),
            cli::queue_cell(job),  cli::text_cell(job.name),          cli::text_cell(reason),
            cli::command_cell(job)};
}

}  // namespace

Picture job_tables(const Scene& scene, std::size_t columns, WallTime now) {
    const std::size_t spark_width = std::clamp<std::size_t>(columns / 8, 9, 25) - 5;
    Picture picture;
    const auto add_table = [&](std::span<const cli::Column> headings, auto belongs, auto row_of) {
        std::vector<cli::Row> rows;
        for (const JobRecord& job : scene.snapshot().jobs) {
            if (!belongs(job)) continue;
            rows.push_back(row_of(job));
            if (&job == scene.selected()) picture.highlighted = picture.lines.size() + rows.size();
        }
        if (rows.empty()) return;
        cli::Layout layout(headings, columns);
        layout.admit(rows);
        picture.lines.push_back(layout.headings());
        for (const cli::Row& row : rows) picture.lines.push_back(layout.line(row));
    };
    add_table(running_columns, is_active,
              [&](const JobRecord& job) { return running_row(scene, job, spark_width, now); });
    add_table(
        waiting_columns, [](const JobRecord& job) { return job.state == JobState::queued; },
        [&](const JobRecord& job) { return waiting_row(scene, job); });
    add_table(
        cli::job_columns(), [](const JobRecord& job) { return job.state == JobState::finished; },
        [&](const JobRecord& job) { return cli::job_row(job, scene.reader, now); });
    return picture;
}

}  // namespace cgjob::top
