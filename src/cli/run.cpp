#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/foreground.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/job_exit.hpp"
#include "cgjob/cli/output_follower.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/submission.hpp"

namespace cgjob::cli {
namespace {

// This process keeps no copy, so that whoever writes to the pipe learns when the job closes it.
sys::Fd take_stdin(bool for_retries) {
    const sys::Fd null = sys::open(AT_FDCWD, "/dev/null", O_RDONLY);
    struct stat own {};
    struct stat nothing {};
    sys::check(fstat(STDIN_FILENO, &own), "examine stdin");
    sys::check(fstat(null.get(), &nothing), "examine /dev/null");
    if (S_ISCHR(own.st_mode) && (own.st_rdev == nothing.st_rdev || isatty(STDIN_FILENO) != 0)) return {};
    // Retries refuse a pipe, but one that was closed empty is no input at all.
    pollfd pipe{STDIN_FILENO, POLLIN, 0};
    if (for_retries && poll(&pipe, 1, 250) > 0 && pipe.revents == POLLHUP) return {};
    sys::Fd input = sys::Fd::duplicate(STDIN_FILENO);
    sys::check(dup2(null.get(), STDIN_FILENO), "close stdin");
    return input;
}

int run_job(const Invocation& invocation) {
    Submission submission(invocation);
    submission.watch();
    Client client(invocation.instance, Launch::if_stopped);
    client.follow();
    catch_interrupts();
    const JobId id = submission.send(client, invocation.options.contains("stdin")
                                                 ? sys::Fd()
                                                 : take_stdin(invocation.options.contains("retries")));

    Watcher watcher(client, {id, id}, submission.keyed());
    const bool own = submission.made(client, id);
    Foreground foreground(client, watcher, own);
    OutputFollower output(client, {id, own ? 0 : get_job(client, id).attempt}, foreground.sink());
    // Events that came before a watch of its own are not told again.
    if (submission.keyed()) output.advance({.finished = watcher.finished().ranges(), .events_missed = true});
    while (!watcher.done()) {
        foreground.heed_interrupts();
        const Progress progress = watcher.next();
        if (!foreground.output_cut()) output.advance(progress);
    }
    const JobExit ended = job_exit(client, watcher);
    if (invocation.options.contains("rm")) {
        watcher.release();
    } else {
        watcher.release_without_waiting();
    }
    if (!ended.explanation.empty()) foreground.write(Stream::err, notice(ended.explanation));
    return foreground.conclude(ended.status);
}

}  // namespace

const Verb run_verb{
    .name = "run",
    .usage = "[--] COMMAND...",
    .summary = "Queue a command, pass on its output and exit as it did",
    .examples =
        "  cgjob run --timeout 10min -- make -j4\n"
        "  zcat words.gz | cgjob run -- sort | head",
    .operands = Operands::command,
    .table = &job_flags,
    .run = run_job,
};

}  // namespace cgjob::cli
