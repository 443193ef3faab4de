#include "cgjob/top/picture.hpp"

#include <algorithm>

#include "cgjob/cli/job_cells.hpp"

namespace cgjob::top {
namespace {

using cli::Line;
using cli::Tone;

constexpr std::size_t title_and_keys = 2;
constexpr std::size_t table_headings = 3;
constexpr std::size_t least_lines_with_output = 14;

struct Heights {
    std::vector<Line> loads;
    std::size_t jobs;
    std::size_t output;  // with its rule
};

Heights share_out(const Scene& scene, cli::TerminalSize size) {
    Heights heights{.loads = load_lines(scene.snapshot(), {size.columns, size.lines / 6}),
                    .output = size.lines >= least_lines_with_output ? size.lines * 3 / 10 : 0};
    heights.jobs = size.lines - std::min(size.lines, title_and_keys + heights.loads.size() + heights.output);
    return heights;
}

Line title_line(const Scene& scene) {
    const cli::Span name{fmt::format("cgjob ({})  ", scene.runner), Tone::strong};
    if (!scene.trouble.empty()) return {name, {scene.trouble, Tone::bad}};
    const Totals& totals = scene.snapshot().totals;
    return {name, {!totals.empty() && cli::jobs_in(totals) == 0 ? "no jobs" : cli::totals_in_words(totals)}};
}

Line keys_line(const Scene& scene) {
    if (!scene.message.text.empty()) return {scene.message};
    std::string view(name_of(scene.view()));
    if (scene.page() > 1 || scene.snapshot().next != JobId{}) view += fmt::format(", page {}", scene.page());
    Line line;
    const auto add = [&](const char* key, const std::string& meaning) {
        line.insert(line.end(), {{key, Tone::strong}, {fmt::format(" {}  ", meaning)}});
    };
    add("q", "quit");
    add("c", "cancel");
    add("p", "pause");
    add("r", "retry");
    add("Tab", "view: " + view);
    if (scene.view() != View::overview) add("PgUp PgDn", "turn");
    return line;
}

void add_output_pane(std::vector<Line>& lines, const Scene& scene, cli::TerminalSize pane) {
    const JobRecord* job = scene.selected();
    if (job == nullptr || pane.lines == 0) return;
    std::string rule = fmt::format("── output of job {} ", job->id);
    for (std::size_t width = cli::width_of(rule); width < pane.columns; ++width) rule += "─";
    lines.push_back({{rule, Tone::faint}});
    for (auto& text : output_lines(scene.output, pane.lines - 1)) lines.push_back({{std::move(text)}});
}

}  // namespace

std::size_t room_for_jobs(const Scene& scene, cli::TerminalSize size) {
    const bool mixed = scene.view() == View::overview || scene.view() == View::all;
    const std::size_t headings = mixed ? table_headings : 1;
    return std::max(share_out(scene, size).jobs, headings + 1) - headings;
}

Picture compose(const Scene& scene, cli::TerminalSize size, WallTime now) {
    const Heights heights = share_out(scene, size);
    Picture picture{.lines = {title_line(scene)}};
    auto& lines = picture.lines;
    lines.insert(lines.end(), heights.loads.begin(), heights.loads.end());

    Picture tables = job_tables(scene, size.columns, now);
    if (tables.highlighted && *tables.highlighted < heights.jobs)
        picture.highlighted = lines.size() + *tables.highlighted;
    tables.lines.resize(heights.jobs);
    lines.insert(lines.end(), tables.lines.begin(), tables.lines.end());

    add_output_pane(lines, scene, {size.columns, heights.output});
    lines.resize(std::max<std::size_t>(size.lines, 1) - 1);
    lines.push_back(keys_line(scene));
    for (Line& line : lines) line = cli::cut_to(std::move(line), size.columns);
    return picture;
}

}  // namespace cgjob::top
