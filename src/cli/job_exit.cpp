#include "cgjob/cli/job_exit.hpp"

#include "cgjob/cli/selection.hpp"

namespace cgjob::cli {
namespace {

std::string_view unforeseen_ending(Result result) {
    switch (result) {
        case Result::spawn_failed:
            return "could not start";
        case Result::timeout:
            return "was stopped at its timeout";
        case Result::oom:
            return "ran out of memory";
        case Result::interrupted:
            return "was interrupted";
        case Result::leftovers:
            return "had leftovers";
        case Result::dependency_failed:
            return "never ran, as a job that it depends on failed";
        case Result::success:
        case Result::failure:
        case Result::signal:
        case Result::cancelled:
            break;
    }
    return "";
}

}  // namespace

int exit_status_of(const JobRecord& job) {
    return exit_status(job.result.value(), job.exit_code,
                       job.signal ? std::optional(job.signal->value) : std::nullopt);
}

JobExit job_exit(Client& client, const Watcher& watcher) {
    if (watcher.all_succeeded()) return {};
    const JobRecord job = get_job(client, watcher.selected().front().id);
    if (!job.result) fail(Errc::failed, "job {0} is in the queue again; see cgjob show {0}", job.id);
    JobExit ended{exit_status_of(job)};
    if (const auto ending = unforeseen_ending(*job.result); !ending.empty()) {
        const std::string detail = job.detail.value_or("");
        ended.explanation = fmt::format("job {} {}{}{}", job.id, ending, detail.empty() ? "" : ": ", detail);
    }
    return ended;
}

}  // namespace cgjob::cli
