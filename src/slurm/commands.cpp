#include "cgjob/slurm/commands.hpp"

#include <algorithm>

#include "cgjob/core/spelling.hpp"
#include "cgjob/slurm/spool.hpp"

namespace cgjob::slurm {
namespace {

// The same for every job. Its arguments are the shim and the array's folder.
constexpr std::string_view batch_script = "#!/bin/sh\nexec \"$1\" \"$2\" \"${SLURM_ARRAY_TASK_ID:-0}\"\n";

constexpr std::array final_states =
    std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                                     "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});

// From Slurm's table of error messages.
constexpr std::array passing_errors = std::to_array<std::string_view>(
    {"Unable to contact slurm controller", "Socket timed out", "Zero Bytes were transmitted", "standby mode",
     "Communication connection failure", "authentication error", "Unexpected message received",
     "System submissions disabled", "temporarily", "try again"});

// The grace that Slurm itself gives by default.
constexpr Duration usual_kill_wait = 30s;

std::uint64_t divide_up(std::uint64_t amount, std::uint64_t unit) {
    return (amount + unit - 1) / unit;
}

// "0-3,5".
std::string index_ranges(const std::map<std::uint32_t, AttemptId>& attempts) {
    std::vector<std::string> ranges;
    for (auto next = attempts.begin(); next != attempts.end();) {
        const std::uint32_t first = next->first;
        std::uint32_t last = first;
        while (++next != attempts.end() && next->first == last + 1) ++last;
        ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    }
    return fmt::format("{}", fmt::join(ranges, ","));
}

request::Run with_operands(std::vector<std::string> argv, std::span<const std::string> operands) {
    argv.insert(argv.end(), operands.begin(), operands.end());
    return {std::move(argv)};
}

std::string_view take_until(std::string_view& text, char end) {
    const std::string_view part = text.substr(0, text.find(end));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
}

std::optional<Row> parse_row(std::string_view line) {
    if (std::count(line.begin(), line.end(), '|') < 5) return std::nullopt;
    const auto array = parse_integer(take_until(line, '|'), 1, UINT32_MAX);
    const std::string_view index_text = take_until(line, '|');
    const auto index = parse_integer(index_text, 0, UINT32_MAX);
    if (!array || (!index && index_text != "N/A")) return std::nullopt;
    Row row{.array = static_cast<std::uint64_t>(*array)};
    if (index) row.index = static_cast<std::uint32_t>(*index);
    for (std::string* field : {&row.state, &row.node, &row.token}) *field = take_until(line, '|');
    row.reason = line;
    return row;
}

}  // namespace

std::vector<std::string> sbatch_arguments(const ClusterSettings& queue, const JobOptions& job) {
    // Of an option that is given twice, sbatch takes the last.
    std::vector<std::string> arguments = queue.sbatch_arguments;
    const auto add = [&](std::string_view name, const auto& value) {
        arguments.push_back(fmt::format("--{}={}", name, value));
    };
    if (!queue.partition.empty()) add("partition", queue.partition);
    if (!queue.account.empty()) add("account", queue.account);
    const Limits& limits = job.limits;
    if (limits.memory) add("mem", fmt::format("{}M", divide_up(*limits.memory, 1 << 20)));
    if (limits.cpu_quota) add("cpus-per-task", divide_up(*limits.cpu_quota, Duration(1s).count()));
    // Only where need be, as a timeout is often just what the partition allows.
    const Duration grace = job.grace > usual_kill_wait ? job.grace : 0s;
    if (job.timeout) add("time", std::chrono::ceil<std::chrono::minutes>(*job.timeout + grace).count());
    if (limits.nice) add("nice", *limits.nice);
    for (const Need& gpus : job.resources) add("gres", fmt::format("{}:{}", gpus.resource, gpus.count));
    return arguments;
}

request::Run submit_command(const JobArray& array) {
    const std::string folder = folder_path(array.shape.spool, array.token);
    std::vector<std::string> argv = {"sbatch"};
    argv.insert(argv.end(), array.shape.arguments.begin(), array.shape.arguments.end());
    if (!array.single) argv.push_back("--array=" + index_ranges(array.attempts));
    argv.insert(argv.end(),
                {"--parsable", "--hold", "--no-requeue", "--job-name=" + array.token, "--chdir=" + folder,
                 fmt::format("--output={}{}", array.single ? "0" : "%a", log_suffix), "/dev/stdin",
                 array.shape.shim, folder});
    return {std::move(argv), std::string(batch_script)};
}

request::Run release_command(std::uint64_t slurm_id) {
    return {{"scontrol", "release", std::to_string(slurm_id)}};
}

request::Run cancel_command(std::span<const std::string> jobs) {
    return with_operands({"scancel", "--quiet"}, jobs);
}

// URG does nothing to a script that has not yet become the shim.
request::Run ring_command(std::span<const std::string> jobs) {
    return with_operands({"scancel", "--quiet", "--batch", "--signal=URG"}, jobs);
}

request::Run list_command(std::span<const std::string> tokens) {
    return {{"squeue", "--me", "--all", "--array", "--states=all", "--noheader", "--format=%F|%K|%T|%N|%j|%r",
             fmt::format("--name={}", fmt::join(tokens, ","))}};
}

// A site's plugins may print lines of their own before "ID" or "ID;CLUSTER".
std::optional<std::uint64_t> parse_submitted(std::string_view output) {
    std::string_view line = trimmed(output);
    line.remove_prefix(line.rfind('\n') + 1);
    const auto id = parse_integer(take_until(line, ';'), 1, UINT32_MAX);
    return id ? std::optional<std::uint64_t>(*id) : std::nullopt;
}

bool Row::is_over() const {
    return std::count(final_states.begin(), final_states.end(), state) > 0;
}

std::optional<std::vector<Row>> parse_listing(std::string_view output) {
    std::vector<Row> rows;
    while (!output.empty()) {
        auto row = parse_row(take_until(output, '\n'));
        if (!row) return std::nullopt;
        rows.push_back(std::move(*row));
    }
    return rows;
}

Refusal classify_refusal(const Answer& answer) {
    const auto says = [&](std::string_view words) { return answer.text.find(words) != std::string::npos; };
    if (says("Invalid job array specification")) return Refusal::array_size;
    if (says("MaxSubmitJob") || says("GrpSubmitJob")) return Refusal::submit_limit;
    const bool passing = answer.outcome == Answer::Outcome::failed_for_now ||
                         std::any_of(passing_errors.begin(), passing_errors.end(), says);
    return passing ? Refusal::passing : Refusal::lasting;
}

}  // namespace cgjob::slurm
