#include "cgjob/cli/console.hpp"
#include "cgjob/cli/job_exit.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag wait_flags[] = {
    {"all", 'a', "", "Wait until no selected job is unfinished, even one that is submitted meanwhile"},
    {"ready", 0, "", "Wait only until jobs with --sd-notify have sent READY=1"},
    {"timeout", 0, "DURATION", "Give up after this long and exit with 124; the jobs go on"},
};

// A mistyped name must not pass for a success. A state or a result may well rule out all its jobs.
void require_named(const Watcher& watcher, const OptionTexts& selector) {
    if (watcher.selected().empty() && selector.contains("name") && !selector.contains("state") &&
        !selector.contains("result")) {
        fail(Errc::no_such_job, "no job named \"{}\" matches; cgjob list --all shows those that there are",
             selector.at("name").front());
    }
}

// With `until_idle`, jobs that come to match meanwhile are waited for too.
int wait_for_selected(Client& client, const OptionTexts& selector, bool until_idle) {
    for (;;) {
        Watcher watcher(client, selector);
        require_named(watcher, selector);
        const bool looks_again = until_idle && !watcher.done();
        watcher.await_all();
        if (looks_again) continue;
        const JobExit ended = !selector.empty() && watcher.selected().size() == 1
                                  ? job_exit(client, watcher)
                                  : JobExit{watcher.all_succeeded() ? 0 : 1};
        watcher.release();
        if (!ended.explanation.empty()) warn(ended.explanation);
        return ended.status;
    }
}

// Takes the jobs that have been ready out of `pending`. Returns one that has finished without.
std::optional<JobRecord> strike_off_ready(Client& client, IdSet& pending) {
    std::optional<JobRecord> failed;
    for_each_page(client, selector_of(pending.ranges()), [&](const std::vector<JobRecord>& page) {
        for (const JobRecord& job : page) {
            if (job.ready) pending.take(job.id);
            if (!job.ready && job.result && !failed) failed = job;
        }
    });
    return failed;
}

// A name is used again and again, so a job that ended before the present ones came has no say.
IdSet expected_to_be_ready(Client& client, const Watcher& watcher, const OptionTexts& selector) {
    if (selector.empty()) return watcher.unfinished();
    IdSet ids = watcher.selected();
    if (watcher.done() || !selector.contains("name") || selector.contains("ids")) return ids;
    const WallTime since = get_job(client, watcher.unfinished().front().id).submitted_at;
    for_each_page(client, selector, [&](const std::vector<JobRecord>& page) {
        for (const JobRecord& job : page) {
            if (job.finished_at && *job.finished_at < since) ids.take(job.id);
        }
    });
    return ids;
}

int wait_until_ready(Client& client, const OptionTexts& selector) {
    Watcher watcher(client, selector);
    require_named(watcher, selector);
    IdSet pending = expected_to_be_ready(client, watcher, selector);
    const bool is_single = pending.size() == 1;
    for (bool look = true; !pending.empty();) {
        if (const auto job = look ? strike_off_ready(client, pending) : std::nullopt) {
            const int status = is_single ? exit_status_of(*job) : 1;
            watcher.release();
            warn(fmt::format("job {} finished ({}) without having sent READY=1", job->id,
                             name_of(*job->result)));
            return std::max(status, 1);
        }
        if (pending.empty()) break;
        const Progress progress = watcher.next();
        look = progress.events_missed;
        for (const JobEvent& event : progress.events) {
            if (event.kind == EventKind::ready && pending.contains(event.job)) pending.take(event.job);
            look = look || (event.kind == EventKind::finished && pending.contains(event.job));
        }
    }
    watcher.release();
    return 0;
}

int wait_for_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "wait");
    if (invocation.has("all") && selector.contains("state"))
        fail(Errc::invalid_argument,
             "--all does not go with --state, as jobs leave a state; give one of them");
    Client client(invocation.instance);
    client.follow();
    if (const auto limit = invocation.value("timeout", parse_time_limit).value_or(std::nullopt)) {
        client.set_deadline(sys::mono_now() + *limit);
    }
    try {
        if (invocation.has("ready")) return wait_until_ready(client, selector);
        const bool until_idle = invocation.has("all");
        return wait_for_selected(client, until_idle ? pin_last(client, selector) : selector, until_idle);
    } catch (const DeadlinePassed&) {
        warn("the time to wait has passed; the jobs go on");
        return exit_status(Result::timeout, {}, {});
    }
}

}  // namespace

const Verb wait_verb{
    .name = "wait",
    .usage = "ID...",
    .summary = "Wait for jobs; exit as one did, or with 1 unless all succeeded",
    .examples =
        "  cgjob wait 3-9\n"
        "  cgjob wait --ready --name database\n"
        "  cgjob wait --timeout 1h --all",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = wait_flags,
    .run = wait_for_jobs,
};

}  // namespace cgjob::cli
