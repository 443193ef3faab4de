#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/submission.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/watcher.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag apply_flags[] = {
    {"dry-run", 0, "", "Check the file and list its jobs, but store nothing"},
    {"wait", 0, "", "Wait for the jobs, and exit with 1 unless all succeeded"},
};

constexpr Column plan_columns[] = {{"NAME", false, 12}, {"AFTER", false, 12}, {"COMMAND", false, 16}};

config::JobFile load_job_file(const std::string& path) {
    const sys::Fd file = path == "-" ? sys::Fd::duplicate(STDIN_FILENO) : sys::open(AT_FDCWD, path, O_RDONLY);
    struct stat status {};
    sys::check(fstat(file.get(), &status), "examine {}", path);
    if (S_ISDIR(status.st_mode)) fail(Errc::invalid_argument, "{} is a folder; name a job file in it", path);
    // What comes through a pipe has no folder of its own.
    const bool has_folder = S_ISREG(status.st_mode) && path != "/dev/stdin";
    std::string folder = has_folder ? path.substr(0, path.rfind('/') + 1) : "";
    if (folder.size() > 1) folder.pop_back();
    return must(
        config::parse_job_file(sys::read_all(file.get(), capacity::file_bytes), path, absolute_path(folder)));
}

std::string after_cell(const config::NamedJob& job) {
    std::vector<std::string_view> causes;
    for (const auto word : job.references()) causes.push_back(config::referenced_name(word).value_or(word));
    return causes.empty() ? "-" : fmt::format("{}", fmt::join(causes, ", "));
}

void print_plan(const config::JobFile& file) {
    std::vector<Row> rows;
    rows.reserve(file.jobs.size());
    for (const auto& job : file.jobs)
        rows.push_back(
            {text_cell(job.name), text_cell(after_cell(job)), text_cell(quoted_command(job.argv))});
    Table(plan_columns).print_rows(rows);
}

// The graph of a dry run has no ids.
void print_graph(const config::JobFile& file, const Graph& graph, bool json) {
    if (!json && graph.ids.empty()) return print_plan(file);
    std::string text;
    for (std::size_t index = 0; index < file.jobs.size(); ++index) {
        const std::string& name = file.jobs[index].name;
        if (!json) {
            text += fmt::format("{} {}\n", graph.ids.at(index), sys::printable(name));
            continue;
        }
        text += index == 0 ? "[\n" : ",\n";
        text += graph.ids.empty() ? named_job_json(name, {}, {})
                                  : named_job_json(name, graph.ids.at(index), graph.batch);
    }
    print(json ? text + "\n]\n" : text);
}

int await_graph(Client& client, const Graph& graph) {
    IdSet ids;
    for (const JobId id : graph.ids) ids.insert({id, id});
    const OptionTexts selector = selector_of(ids.ranges());
    Watcher watcher(client, selector);
    watcher.await_all();
    watcher.release();
    if (watcher.all_succeeded()) return 0;
    warn(fmt::format("{}: {}; see cgjob list {}", job_count(ids.size()),
                     counts_of(watcher.results(), Names<Result>::all), fmt::join(selector.at("ids"), " ")));
    return 1;
}

int apply_file(const Invocation& invocation) {
    if (invocation.operands.size() != 1)
        fail(Errc::invalid_argument, "apply needs one file, as in: cgjob apply jobs.toml");
    const config::JobFile file = load_job_file(invocation.operands.front());
    const bool dry_run = invocation.has("dry-run");
    const bool wait = invocation.has("wait") && !dry_run;

    Submission submission(file.batch_options);
    Client client(invocation.instance, Launch::if_stopped);
    if (wait) {
        submission.watch();
        client.follow();
    }
    Graph graph;
    try {
        graph = submission.send_graph(client, file.jobs, dry_run);
    } catch (const Failure& failure) {
        throw Failure(file.locate(failure.error()));
    }
    print_graph(file, graph, invocation.json);
    return wait ? await_graph(client, graph) : 0;
}

}  // namespace

const Verb apply_verb{
    .name = "apply",
    .usage = "FILE.toml",
    .summary = "Queue a file's graph of named jobs, all or none, and print their ids",
    .examples =
        "  cgjob apply --wait jobs.toml\n\n"
        "  [defaults]\n"
        "  timeout = \"1h\"\n"
        "  [jobs.build]\n"
        "  command = [\"make\", \"-j4\"]\n"
        "  [jobs.check]\n"
        "  command = \"make check > check.log\"\n"
        "  after-ok = [\"build\"]\n\n"
        "A command that is a string runs with /bin/sh. Paths are relative to the file.",
    .operands = Operands::words,
    .flags = apply_flags,
    .run = apply_file,
};

}  // namespace cgjob::cli
