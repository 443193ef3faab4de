#include "cgjob/core/job_options.hpp"

#include "cgjob/core/capacity.hpp"
#include "cgjob/core/job_values.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

// An empty key, as from a variable that is not set, would join unrelated jobs or protect none.
Expected<std::string> parse_key(std::string_view word) {
    if (word.empty()) return invalid("is empty");
    return parse_label(word);
}

using Word = std::string_view;

const Option<JobOptions> job_option_rows[] = {
    {{"name", OptionKind::text, "NAME", "", "A label to list and select the job by"},
     [](JobOptions& job, Word word) { return assign(job.name, parse_label(word)); }},
    {{"queue", OptionKind::text, "QUEUE", default_queue, "The queue to wait in"},
     [](JobOptions& job, Word word) { return assign(job.queue, parse_queue_name(word)); }},
    {{"shell", OptionKind::flag, "", "", "Join the command's words with spaces and run that with /bin/sh"},
     [](JobOptions& job, Word word) { return assign(job.shell, parse_flag(word)); }},
    {{"cwd", OptionKind::text, "FOLDER", "", "Run in this folder, not the submitter's"},
     [](JobOptions& job, Word word) { return assign(job.cwd, parse_path(word)); }},
    {{"umask", OptionKind::octal, "MASK", "022", "Run with this umask; the command line sends its own"},
     [](JobOptions& job, Word word) { return assign(job.umask, parse_umask(word)); }},
    {{"environment", OptionKind::list, "NAME=VALUE", "", ""},
     [](JobOptions& job, Word word) { return add_variable(job.environment, word); }},
    {{"env", OptionKind::list, "NAME=VALUE", "", "Set a variable; may be repeated"},
     [](JobOptions& job, Word word) { return add_variable(job.env, word); }},
    {{"clean-env", OptionKind::flag, "", "", "Start from a login's basic variables, not the submitter's"},
     [](JobOptions& job, Word word) { return assign(job.clean_env, parse_flag(word)); }},
    {{"stdin", OptionKind::text, "FILE", "", "Read standard input from this file, opened at the start"},
     [](JobOptions& job, Word word) { return assign(job.stdin_path, parse_path(word)); }},
    {{"timeout", OptionKind::number, "DURATION", "", "Stop the job when it has run this long"},
     [](JobOptions& job, Word word) { return assign(job.timeout, parse_timeout(word)); }},
    {{"grace", OptionKind::number, "DURATION", "10s", "The time between the stop signal and KILL"},
     [](JobOptions& job, Word word) { return assign(job.grace, parse_duration(word)); }},
    {{"stop-signal", OptionKind::number, "SIGNAL", "TERM", "The signal that asks the job to stop"},
     [](JobOptions& job, Word word) { return assign(job.stop_signal, parse_signal(word)); }},
    {{"leftovers", OptionKind::text, "fail|kill|wait", "fail",
      "Processes that outlive the main one: stop them and fail, just stop them, or wait for them"},
     [](JobOptions& job, Word word) { return assign(job.leftovers, parse_name<LeftoverPolicy>(word)); }},
    {{"rerunnable", OptionKind::flag, "", "", "Queue the job again if it is interrupted, up to 3 times"},
     [](JobOptions& job, Word word) { return assign(job.rerunnable, parse_flag(word)); }},
    {{"rm", OptionKind::flag, "", "", "Erase the job once it is finished and its waiting clients are done"},
     [](JobOptions& job, Word word) { return assign(job.rm, parse_flag(word)); }},

    {{"memory", OptionKind::number, "SIZE", "", "Kill the job if it needs more memory; it gets no swap"},
     [](JobOptions& job, Word word) { return assign(job.limits.memory, parse_size_limit(word, 1 << 20)); }},
    {{"cpu-quota", OptionKind::number, "QUOTA", "", "Use at most this much CPU, as 150% or 1.5"},
     [](JobOptions& job, Word word) { return assign(job.limits.cpu_quota, parse_cpu_quota(word)); }},
    {{"tasks", OptionKind::number, "N", "", "Have at most this many processes and threads"},
     [](JobOptions& job, Word word) { return assign(job.limits.tasks, parse_task_limit(word)); }},
    {{"nice", OptionKind::number, "N", "", "Run with this niceness, from -20 to 19"},
     [](JobOptions& job, Word word) { return assign(job.limits.nice, parse_integer(word, -20, 19)); }},
    {{"scope", OptionKind::flag, "", "", "Run in a transient systemd scope of its own"},
     [](JobOptions& job, Word word) { return assign(job.scope, parse_flag(word)); }},
    {{"sd-notify", OptionKind::flag, "", "", "Give the job a NOTIFY_SOCKET, for READY=1 and STATUS="},
     [](JobOptions& job, Word word) { return assign(job.sd_notify, parse_flag(word)); }},
    {{"log-max", OptionKind::number, "SIZE", "", "Keep only this much output, from its start and its end"},
     [](JobOptions& job, Word word) { return assign(job.log_max, parse_size_limit(word, 2)); }},

    {{"priority", OptionKind::number, "N", "0", "Start before jobs with a lower number"},
     [](JobOptions& job, Word word) {
         return assign(job.priority, parse_integer(word, -1'000'000, 1'000'000));
     }},
    {{"after-ok", OptionKind::list, "JOBS", "",
      "Wait until these have succeeded: ids, ranges, last or batch:N"},
     [](JobOptions& job, Word word) { return add_references(job.after_ok, word); }},
    {{"after-end", OptionKind::list, "JOBS", "", "Wait until these have finished, with any result"},
     [](JobOptions& job, Word word) { return add_references(job.after_end, word); }},
    {{"at", OptionKind::text, "TIME", "", "Wait until this time, such as 02:00 or \"2027-03-01 02:00\""},
     [](JobOptions& job, Word word) { return assign(job.at, parse_calendar_time(word)); }},
    {{"delay", OptionKind::number, "DURATION", "", "Wait this long, from now or from --at"},
     [](JobOptions& job, Word word) { return assign(job.delay, parse_duration(word)); }},
    {{"hold", OptionKind::flag, "", "", "Wait until `cgjob release`"},
     [](JobOptions& job, Word word) { return assign(job.hold, parse_flag(word)); }},
    {{"retries", OptionKind::number, "N|infinity", "0", "Try a job that fails this many more times"},
     [](JobOptions& job, Word word) { return assign(job.retries, parse_retries(word)); }},
    {{"backoff", OptionKind::number, "DURATION", "1s", "Wait this long before a retry, doubling up to 10min"},
     [](JobOptions& job, Word word) { return assign(job.backoff, parse_duration(word)); }},
    {{"resource", OptionKind::list, "NAME[=N[:all]]", "",
      "Hold this much of a configured resource; may be repeated"},
     [](JobOptions& job, Word word) { return add_needs(job.resources, word); }},
    {{"key", OptionKind::text, "KEY", "", "If a job has this key, give its id and store nothing"},
     [](JobOptions& job, Word word) { return assign(job.key, parse_key(word)); }},
    {{"singleton", OptionKind::text, "NAME", "",
      "If such a job is unfinished, store nothing and exit with 75"},
     [](JobOptions& job, Word word) { return assign(job.singleton, parse_key(word)); }},

    {{"batch-slots", OptionKind::number, "N", "", ""},
     [](JobOptions& job, Word word) { return assign(job.batch_slots, parse_integer(word, 0, 100'000)); }},
    {{"halt-after", OptionKind::number, "N", "", ""},
     [](JobOptions& job, Word word) { return assign(job.halt_after, parse_integer(word, 0, INT32_MAX)); }},
    {{on_cluster_option, OptionKind::flag, "", "", ""},
     [](JobOptions& job, Word word) { return assign(job.on_cluster, parse_flag(word)); }},
};

}  // namespace

OptionTable<JobOptions> job_options() {
    return job_option_rows;
}

Demand demand_of(const JobOptions& options) {
    if (options.on_cluster) return {};
    Demand demand = options.resources;
    add_need(demand, {std::string(memory_resource), options.limits.memory.value_or(0)});
    return demand;
}

Expected<> check_command(std::span<const std::string> argv) {
    if (argv.empty() || argv.front().empty()) return invalid("the command is empty");
    if (auto few = capacity::check(argv.size(), capacity::words, "words in a command"); !few) return few;
    std::size_t bytes = 0;
    for (const auto& word : argv) {
        if (word.find('\0') != std::string::npos) return invalid("an argument cannot hold a NUL byte");
        bytes += word.size() + 1;
    }
    return capacity::check(bytes, capacity::command_bytes, "bytes in a command");
}

}  // namespace cgjob
