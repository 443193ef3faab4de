#include <glib.h>
#include <unistd.h>

#include <algorithm>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag list_flags[] = {{"all", 'a', "", "Every job, and not just one screen of them"}};

constexpr Column job_columns[] = {
    {"ID", true}, {"STATE"},      {"QUEUE", false, 0.12},   {"NAME", false, 0.2},
    {"STARTED"},  {"TIME", true}, {"COMMAND", false, 0.25},
};

std::string state_cell(const JobRecord& job) {
    if (job.result == Result::failure && job.exit_code) return fmt::format("failure {}", *job.exit_code);
    if (job.result == Result::signal && job.signal) return "signal " + signal_name(job.signal->value);
    if (job.result) return std::string(name_of(*job.result));
    if (job.reason && job.reason != Reason::slots) return fmt::format("queued ({})", name_of(*job.reason));
    return std::string(name_of(job.state));
}

// What a job says of itself comes first, as the end of the cell may be cut.
std::string command_cell(const JobRecord& job) {
    // Another user's is not told.
    if (job.argv.words.empty()) return fmt::format("({}'s)", job.user);
    std::string command = quoted_command(job.argv.words);
    if (job.user != g_get_user_name() && geteuid() == 0)
        command = fmt::format("({}'s) {}", job.user, command);
    const bool has_status = job.status_text && !job.status_text->empty();
    return has_status ? fmt::format("[{}] {}", *job.status_text, command) : command;
}

void print_jobs(Table& table, const std::vector<JobRecord>& jobs) {
    const WallTime now = sys::wall_now();
    std::vector<Table::Row> rows;
    rows.reserve(jobs.size());
    for (const JobRecord& job : jobs) {
        const auto time = running_time(job, now);
        rows.push_back({fmt::to_string(job.id.value), state_cell(job), job.queue, job.name.value_or("-"),
                        job.started_at ? brief_time(*job.started_at, now) : "-",
                        time ? human_duration(*time) : "-", command_cell(job)});
    }
    table.print_rows(rows);
}

std::string totals_line(const Totals& totals, std::size_t shown) {
    std::uint64_t stored = 0;
    for (const auto state : Names<JobState>::all) stored += total_of(totals, state);
    if (stored == 0) return "No jobs. Queue one with: cgjob submit -- COMMAND\n";
    const std::string results = counts_of(totals, Names<Result>::all);
    return fmt::format("{}{}{}\n", counts_of(totals, Names<JobState>::all),
                       results.empty() ? "" : fmt::format(" ({})", results),
                       shown < stored ? "; list --all shows all" : "");
}

void print_overview(Client& client) {
    // The headings, the totals, which may wrap, and the next prompt.
    constexpr std::size_t other_lines = 4;
    const std::size_t height = terminal_size().value_or(TerminalSize{80, 24}).lines;
    const auto limit = static_cast<std::uint32_t>(std::max(height, other_lines + 1) - other_lines);
    const auto [jobs, totals] = client.call("Overview", limit).read_all<std::vector<JobRecord>, Totals>();
    Table table(job_columns);
    print_jobs(table, jobs);
    print(totals_line(totals, jobs.size()));
}

void print_json_array(Client& client, const OptionTexts& selector) {
    bool begun = false;
    for_each_page(client, selector, [&](const std::vector<JobRecord>& page) {
        std::string text;
        for (const JobRecord& job : page)
            text.append(std::exchange(begun, true) ? ",\n" : "[\n").append(job_json(job));
        print(text);
    });
    print(begun ? "\n]\n" : "[]\n");
}

int list_jobs(const Invocation& invocation) {
    const OptionTexts selector = selector_of(invocation);
    Client client(invocation.instance);
    if (invocation.json) {
        print_json_array(client, selector);
    } else if (selector.empty() && !invocation.has("all")) {
        print_overview(client);
    } else {
        Table table(job_columns);
        for_each_page(client, selector, [&](const std::vector<JobRecord>& page) { print_jobs(table, page); });
    }
    return 0;
}

}  // namespace

const Verb list_verb{
    .name = "list",
    .usage = "[ID...]",
    .summary = "List the active and recent jobs, or all that are selected",
    .examples =
        "  cgjob list --result failure,timeout\n"
        "  cgjob list --json --queue default --state queued",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = list_flags,
    .run = list_jobs,
};

}  // namespace cgjob::cli
