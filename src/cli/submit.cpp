#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/submission.hpp"

namespace cgjob::cli {
namespace {

int submit_job(const Invocation& invocation) {
    Submission submission(invocation);
    Client client(invocation.instance, Launch::if_stopped);
    const JobId id = submission.send(client);
    print((invocation.json ? numbers_json({{"id", id.value}}) : fmt::to_string(id.value)) + '\n');
    return 0;
}

}  // namespace

const Verb submit_verb{
    .name = "submit",
    .usage = "[--] COMMAND...",
    .summary = "Queue a command and print its id",
    .examples =
        "  cgjob submit --name backup --timeout 2h -- rsync -a src/ /mnt/backup/\n"
        "  cgjob submit --shell -- 'make && make check'",
    .operands = Operands::command,
    .table = &job_flags,
    .run = submit_job,
};

}  // namespace cgjob::cli
