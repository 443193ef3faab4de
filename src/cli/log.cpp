#include "cgjob/cli/console.hpp"
#include "cgjob/cli/output_follower.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag log_flags[] = {
    {"follow", 'f', "", "Go on until the job is finished"},
    {"lines", 'n', "N", "Begin with the last N lines"},
    {"attempt", 0, "N", "The output of this attempt, not of the latest"},
};

int print_log(const Invocation& invocation) {
    const std::optional<std::uint64_t> last_lines =
        invocation.value("lines", [](std::string_view word) { return parse_integer(word, 0, INT64_MAX); });
    const std::optional<std::uint32_t> attempt =
        invocation.value("attempt", [](std::string_view word) { return parse_integer(word, 1, UINT32_MAX); });
    const bool follow = invocation.has("follow");
    Client client(invocation.instance);
    if (follow) client.follow();
    JobRecord job = only_job(client, invocation, "log");
    if (attempt > job.attempt) {
        fail(Errc::invalid_argument, "job {} has no attempt {}; it has had {}", job.id, *attempt,
             job.attempt);
    }
    if (!follow || job.state == JobState::finished || (attempt && attempt < job.attempt)) {
        OutputFollower(client, {job.id, attempt.value_or(job.attempt)}, write_stream).replay(last_lines);
        return 0;
    }

    Watcher watcher(client, selector_of(std::array{IdRange{job.id, job.id}}));
    // It may have started just before the watch began.
    job = get_job(client, job.id);
    OutputFollower output(client, {job.id, job.attempt}, write_stream);
    output.replay(last_lines);
    while (!watcher.done()) output.advance(watcher.next());
    watcher.release();
    return 0;
}

}  // namespace

const Verb log_verb{
    .name = "log",
    .usage = "ID",
    .summary = "Replay a job's stdout and stderr",
    .examples =
        "  cgjob log -f last\n"
        "  cgjob log -n 20 --attempt 1 41",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = log_flags,
    .run = print_log,
};

}  // namespace cgjob::cli
