#include "cgjob/cli/control.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/submission.hpp"

namespace cgjob::cli {
namespace {

int edit_job(const Invocation& invocation) {
    if (invocation.options.empty())
        fail(Errc::invalid_argument, "edit needs an option to change, as in: cgjob edit 41 --timeout 2h");
    Client client(invocation.instance);
    // Here --name and --queue are new values, and select nothing.
    const JobRecord job = only_job(client, {.operands = invocation.operands}, "edit");
    client.call("Edit", job.id, anchored(invocation.options));
    return report_count(invocation, "edited", 1);
}

}  // namespace

const Verb edit_verb{
    .name = "edit",
    .usage = "ID",
    .summary = "Change a queued job's options, or a running job's timeout and limits",
    .examples =
        "  cgjob edit 41 --timeout infinity --memory 8G\n"
        "  cgjob edit last --priority 10 --rm=false",
    .operands = Operands::words,
    .table = &job_flags,
    .run = edit_job,
};

}  // namespace cgjob::cli
