#include "cgjob/core/cluster.hpp"

#include <algorithm>

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

// cgjob gives these itself, or could not follow a job that had them.
constexpr std::array reserved_sbatch_options =
    std::to_array<std::string_view>({"array",     "chdir",      "cluster-constraint",
                                     "clusters",  "error",      "gid",
                                     "help",      "hold",       "input",
                                     "job-name",  "no-requeue", "output",
                                     "parsable",  "quiet",      "requeue",
                                     "test-only", "uid",        "usage",
                                     "version",   "wait",       "wrap"});

// Any other option without a value would take the next argument for one.
constexpr std::array sbatch_flags =
    std::to_array<std::string_view>({"contiguous", "exclusive", "get-user-env", "no-kill", "overcommit",
                                     "oversubscribe", "propagate", "reboot", "spread-job", "use-min-nodes"});

}  // namespace

Expected<std::string> parse_spool(std::string_view word) {
    if (!word.starts_with('/') && !word.starts_with("~/"))
        return invalid("\"{:.80}\" is neither a full path nor one that begins with ~/", word);
    if (word.find_first_of("%\\") != std::string_view::npos)
        return invalid("cannot hold % or \\, which Slurm would read as a pattern");
    return parse_label(word);
}

Expected<std::string> parse_shim_path(std::string_view word) {
    if (!word.starts_with('/')) return invalid("\"{:.80}\" is not a full path", word);
    return parse_label(word);
}

Expected<Duration> parse_poll_interval(std::string_view word) {
    auto interval = parse_duration(word);
    if (interval && (*interval < 100ms || *interval > 1h)) return invalid("must be from 100ms to 1h");
    return interval;
}

Expected<> add_sbatch_argument(std::vector<std::string>& arguments, std::string_view word) {
    const auto equals = word.find('=');
    const std::string_view name = word.starts_with("--") ? word.substr(0, equals).substr(2) : "";
    // sbatch takes any start of a name for the whole.
    for (const std::string_view reserved : reserved_sbatch_options) {
        if (!name.empty() && reserved.starts_with(name))
            return invalid("--{} cannot be given, as cgjob has to control it", reserved);
    }
    const bool is_flag = std::count(sbatch_flags.begin(), sbatch_flags.end(), name) > 0;
    if (name.empty() || (equals == std::string_view::npos && !is_flag))
        return invalid("write \"{:.80}\" as one long option with its value, such as --qos=long", word);
    return assign(arguments.emplace_back(), parse_label(word));
}

Expected<> check_for_cluster(const JobOptions& options) {
    const auto refuse = [](std::string_view option) {
        return refusal(Errc::unsupported,
                       "{}: a queue that runs on Slurm has no equivalent; leave it out, or use a local queue",
                       option);
    };
    if (options.limits.tasks) return refuse("tasks");
    if (options.scope) return refuse("scope");
    if (options.sd_notify) return refuse("sd-notify");
    if (options.log_max) return refuse("log-max");
    for (const Need& need : options.resources) {
        if (need.resource != gpu_resource) return refuse(fmt::format("resource {:.80}", need.resource));
    }
    return {};
}

}  // namespace cgjob
