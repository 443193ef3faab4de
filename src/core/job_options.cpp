#include "cgjob/core/job_options.hpp"

#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

constexpr std::size_t longest_job_name = 4096;
// Linux refuses more than 6 MiB of arguments, whatever the stack limit.
constexpr std::size_t longest_command = 6 << 20;

Expected<std::string> parse_job_name(std::string_view word) {
    if (word.size() > longest_job_name) return invalid("is longer than {} bytes", longest_job_name);
    return std::string(word);
}

Expected<std::string> parse_path(std::string_view word) {
    if (word.empty()) return invalid("the path is empty");
    return std::string(word);
}

Expected<std::uint32_t> parse_umask(std::string_view word) {
    if (const auto mask = parse_integer(word, 0, 0777, 8)) return static_cast<std::uint32_t>(*mask);
    return invalid("\"{:.80}\" is not an octal mask from 000 to 777", word);
}

// As in systemd and timeout(1), 0 is no timeout.
Expected<std::optional<Duration>> parse_timeout(std::string_view word) {
    return parse_time_limit(word).map([](auto limit) { return limit == 0s ? std::nullopt : limit; });
}

Expected<> add_variable(std::vector<std::string>& variables, std::string_view word) {
    // The word is not quoted, as it may be a secret.
    if (word.starts_with('=') || word.find('=') == std::string_view::npos) {
        return invalid("a variable is written NAME=VALUE");
    }
    variables.emplace_back(word);
    return {};
}

using Word = std::string_view;

constexpr Option<JobOptions> job_option_rows[] = {
    {{"name", OptionKind::text, "NAME", "", "A label to list and select the job by"},
     [](JobOptions& job, Word word) { return assign(job.name, parse_job_name(word)); }},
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
};

}  // namespace

OptionTable<JobOptions> job_options() {
    return job_option_rows;
}

Expected<> check_command(std::span<const std::string> argv) {
    if (argv.empty() || argv.front().empty()) return invalid("the command is empty");
    std::size_t bytes = 0;
    for (const auto& word : argv) {
        if (word.find('\0') != std::string::npos) return invalid("an argument cannot hold a NUL byte");
        bytes += word.size() + 1;
    }
    if (bytes > longest_command) return invalid("the command is longer than {} bytes", longest_command);
    return {};
}

}  // namespace cgjob
