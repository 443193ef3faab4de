#include "cgjob/cli/control.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/wording.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag retry_flags[] = {
    {"failed", 0, "", "Only jobs with a result other than success and cancelled"}};

int retry_jobs(const Invocation& invocation) {
    OptionTexts selector = selector_of(invocation);
    if (invocation.has("failed") && !selector.emplace("result", failed_results()).second)
        fail(Errc::invalid_argument, "give only one of --failed and --result");
    if (selector.empty())
        fail(Errc::invalid_argument, "retry needs jobs: give ids, a selector such as --name, or --failed");
    Client client(invocation.instance, Launch::if_stopped);
    // A short job could be finished again by the time of a repeat.
    client.never_repeat();
    return report_count(invocation, "retried", client.call("RetryJobs", selector).read<std::uint64_t>());
}

}  // namespace

const Verb retry_verb{
    .name = "retry",
    .usage = "ID...",
    .summary = "Queue finished jobs again, and those that failed for depending on them",
    .examples =
        "  cgjob retry 41\n"
        "  cgjob retry --failed --batch 3",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = retry_flags,
    .run = retry_jobs,
};

}  // namespace cgjob::cli
