#include <glib.h>

#include <algorithm>

#include "cgjob/cli/batch_pace.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag list_flags[] = {{"all", 'a', "", "Every job, and not just one screen of them"}};

// How many of a batch's jobs its pace is taken from, on either side of the first unfinished one.
constexpr std::uint32_t pace_sample = 500;

void print_jobs(Table& table, const std::vector<JobRecord>& jobs) {
    const WallTime now = sys::wall_now();
    std::vector<Row> rows;
    rows.reserve(jobs.size());
    for (const JobRecord& job : jobs) rows.push_back(job_row(job, g_get_user_name(), now));
    table.print_rows(rows);
}

void print_summary(const std::string& text) {
    print_labelled({}, {text}, Flow::prose);
}

void print_overview(Client& client) {
    // The headings, the totals, which may wrap, and the next prompt.
    constexpr std::size_t other_lines = 4;
    const std::size_t height = terminal_size().value_or(TerminalSize{80, 24}).lines;
    const auto limit = static_cast<std::uint32_t>(std::max(height, other_lines + 1) - other_lines);
    const auto [jobs, totals] = client.call("Overview", limit).read_all<std::vector<JobRecord>, Totals>();
    if (jobs_in(totals) == 0) return print_summary("No jobs. Queue one with: cgjob submit -- COMMAND");
    Table table(job_columns());
    print_jobs(table, jobs);
    print_summary(totals_in_words(totals) + (jobs.size() < jobs_in(totals) ? "; list --all shows all" : ""));
}

// Of the whole batch, however the listing was narrowed.
void print_batch_progress(Client& client, const std::vector<std::string>& batch) {
    OptionTexts selector{{"batch", batch}};
    const auto [selected, unfinished, totals] =
        client.call("Watch", selector).read_all<std::vector<IdRange>, std::vector<IdRange>, Totals>();
    const std::uint64_t all = jobs_in(totals);
    // It is another user's, or erased.
    if (all == 0) return;
    const std::uint64_t done = total_of(totals, name_of(JobState::finished));
    std::string text = fmt::format("batch {}: {}/{} done ({}%)", batch.front(), done, all, done * 100 / all);
    if (!unfinished.empty()) {
        const std::uint64_t front = unfinished.front().first.value;
        selector["state"] = {"running", "stopping", "finished"};
        const auto sample =
            client
                .call("List", selector, front - std::min<std::uint64_t>(front, pace_sample), 2 * pace_sample)
                .read<std::vector<JobRecord>>();
        const auto left = time_left(sample, all - done, sys::wall_now());
        text += left ? fmt::format(", about {} left", human_duration(*left)) : ", time left not yet known";
    }
    print_summary(totals_in_words(totals));
    print_summary(text);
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
        Table table(job_columns());
        for_each_page(client, selector, [&](const std::vector<JobRecord>& page) { print_jobs(table, page); });
        if (selector.contains("batch")) print_batch_progress(client, selector.at("batch"));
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
        "  cgjob list --batch 3 --state running\n"
        "  cgjob list --json --queue default --state queued",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = list_flags,
    .run = list_jobs,
};

}  // namespace cgjob::cli
