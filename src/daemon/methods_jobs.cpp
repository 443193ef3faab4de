#include <algorithm>

#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/sys/clock.hpp"

// Methods that change jobs.
namespace cgjob::daemon {
namespace {

// Bounds the memory that cancelling a long queue takes.
constexpr std::uint64_t most_cancelled_at_once = 4096;

// Says why a job cannot be acted on, or nothing if it can.
using Objection = std::function<std::string(const store::JobSummary&)>;

std::vector<JobId> actionable_jobs(Call& call, const Selector& selector, const Objection& objection) {
    store::require_named_jobs(call.database(), selector);
    IdSet named;
    for (const IdRange range : selector.ids) {
        if (range.size() == 1) named.insert(range);
    }
    std::vector<JobId> ids;
    store::select_jobs(call.database(), selector, {}, [&](const store::JobSummary& job) -> bool {
        const std::string reason = objection(job);
        if (reason.empty()) ids.push_back(job.id);
        if (reason.empty() || !named.contains(job.id)) return true;
        // It will be running in a moment, when the caller asks again.
        if (job.state == JobState::queued && call.engine.runner().active().contains(job.id)) {
            if (call.engine.runner().is_on_cluster(job.id))
                fail(Errc::wrong_state, "job {} is waiting in Slurm", job.id);
            fail(Errc::unavailable, "job {} is being started; try again", job.id);
        }
        fail(Errc::wrong_state, "job {} {}", job.id, reason);
    });
    return ids;
}

Objection unless_in(std::initializer_list<JobState> allowed, std::string_view wanted) {
    return [states = std::set(allowed), wanted](const store::JobSummary& job) {
        return states.contains(job.state) ? "" : fmt::format("is {}, not {}", name_of(job.state), wanted);
    };
}

template <class MakeEvent>
void order_jobs(Call& call, const Selector& selector, const Objection& objection, MakeEvent make_event) {
    const auto ids = actionable_jobs(call, selector, objection);
    if (!ids.empty()) call.engine.require_keeper();
    for (const JobId id : ids) call.engine.step(make_event(id));
    call.reply.write(std::uint64_t{ids.size()});
}

void freeze_jobs(Call& call, bool frozen) {
    const Objection by_state =
        unless_in({JobState::running, JobState::paused}, frozen ? "running" : "paused");
    const auto objection = [&](const store::JobSummary& job) {
        return call.engine.runner().is_on_cluster(job.id)
                   ? "is with Slurm, where only an administrator can suspend it"
                   : by_state(job);
    };
    order_jobs(call, read_selector(call), objection, [&](JobId id) { return event::Freeze{id, frozen}; });
}

void signal_jobs(Call& call) {
    const Selector selector = read_selector(call);
    const int number = must(parse_signal(call.request.read<std::string>()));
    const bool main_only = call.request.read<bool>();
    order_jobs(call, selector,
               unless_in({JobState::running, JobState::paused, JobState::stopping}, "running"),
               [&](JobId id) {
                   return event::Signal{id, number, main_only};
               });
}

void hold_jobs(Call& call, bool held) {
    call.engine.recall_offers();
    const auto ids =
        actionable_jobs(call, read_selector(call), [&](const store::JobSummary& job) -> std::string {
            if (call.engine.runner().scheduler().room().jobs().contains(job.id)) return "";
            return fmt::format("is {}, not queued", name_of(job.state));
        });
    if (held) Intake(call.engine, call.caller).require_room(0);
    for (const JobId id : ids) call.engine.step(event::Hold{id, held});
    call.reply.write(std::uint64_t{ids.size()});
}

std::uint64_t cancel_selected(Call& call, Selector selector, CancelRequest request) {
    store::require_named_jobs(call.database(), selector);
    call.engine.recall_offers();
    if (selector.states.empty())
        selector.states = {JobState::queued, JobState::running, JobState::paused, JobState::stopping};
    std::vector<IdRange> runs;
    std::uint64_t count = 0;
    store::select_jobs(call.database(), selector, {}, [&](const store::JobSummary& job) {
        if (job.state == JobState::finished) return true;
        if (++count % most_cancelled_at_once == 1 || runs.back().last + 1 != job.id)
            runs.push_back({job.id, job.id});
        runs.back().last = job.id;
        return true;
    });
    // Dependants first, so that they read as cancelled and not as having lost their cause.
    std::for_each(runs.rbegin(), runs.rend(), [&](IdRange ids) {
        call.engine.step(event::Cancel{ids, request});
    });
    return count;
}

void cancel_job(Call& call) {
    const auto id = call.request.read<JobId>();
    if (id > max_job_id) store::no_such_job(id);
    call.require(Right::own, id);
    cancel_selected(call, {.ids = {{id, id}}}, CancelRequest::graceful);
}

void cancel_jobs(Call& call) {
    const Selector selector = read_selector(call);
    const bool now = call.request.read<bool>();
    call.reply.write(cancel_selected(call, selector, now ? CancelRequest::now : CancelRequest::graceful));
}

std::string objection_to_retry(store::Store& store, store::SingletonRivals& rivals,
                               const store::JobSummary& job) {
    if (job.state != JobState::finished) return fmt::format("is {}, not finished", name_of(job.state));
    if (!store::has_options(store.database(), job.id))
        return "lost its options when the store was damaged; submit it again";
    if (store.spec_of(job.id)->spec.stdin_passed)
        return "read the standard input of `cgjob run`, which is gone; run it again";
    const auto rival = rivals.of(job.id);
    return rival ? fmt::format("is a singleton, and job {} of the same name is not finished", *rival) : "";
}

void retry_jobs(Call& call) {
    Engine& engine = call.engine;
    engine.recall_offers();
    IdSet ids;
    store::SingletonRivals rivals(engine.store());
    const auto objection = [&](const store::JobSummary& job) {
        return objection_to_retry(engine.store(), rivals, job);
    };
    for (const JobId id : actionable_jobs(call, read_selector(call), objection)) ids.insert(id);
    engine.check_disk();
    must(engine.runner().admit(default_queue));
    Intake(engine, call.caller).require_room(ids.size());
    call.reply.write(engine.store().retry(ids, sys::wall_now(), engine.stepper()));
}

void check_live_edit(Engine& engine, JobId id, const OptionTexts& given, const JobOptions& options) {
    const std::set<std::string_view> live = {"timeout", "memory", "cpu-quota", "tasks", "nice"};
    for (const auto& [name, words] : given) {
        if (live.contains(name)) continue;
        fail(Errc::wrong_state, "job {} has started, so {} cannot be changed; these can: {}", id, name,
             fmt::join(live, ", "));
    }
    must(engine.runner().scheduler().resized(id, engine.runner().active().at(id).ticket, demand_of(options)));
}

void edit_job(Call& call) {
    Engine& engine = call.engine;
    const auto id = call.request.read<JobId>();
    call.require(Right::own, id);
    const OptionTexts given = api::read_options(call.request, job_options());
    engine.recall_offers();
    const bool active = engine.runner().active().contains(id);
    store::require_job(call.database(), id);
    if (!active && !engine.runner().scheduler().room().jobs().contains(id)) {
        fail(Errc::wrong_state, "job {} is finished; `cgjob retry` queues it again", id);
    }
    if (engine.runner().is_on_cluster(id))
        fail(Errc::wrong_state,
             "job {} is with Slurm, so it cannot be changed; cancel it, and submit it again", id);
    const auto earlier = engine.store().spec_of(id);
    Intake intake(engine, call.caller, earlier->spec.uid);
    intake.require_room(0);
    intake.check_given(given);
    OptionTexts kept = earlier->spec.options;
    kept["environment"] = earlier->options.environment;
    OptionTexts texts = overlay_options(std::move(kept), given);
    if (given.contains("queue")) intake.follow_queue(texts);
    store::JobGroup group = intake.prepare(std::move(texts), given, id);
    const JobOptions& options = group.options;
    store::Spec spec = earlier->spec;
    spec.options = std::move(group.spec.options);
    spec.environment = group.spec.environment;
    group.spec = std::move(spec);

    if (given.contains("queue")) must(engine.runner().scheduler().check_queue(options.queue));
    intake.check_runnable(options);
    if (active) {
        check_live_edit(engine, id, given, options);
        must(check_adjustable(earlier->options.limits, options.limits, engine.abilities()));
    }
    if (earlier->spec.stdin_passed && options.on_cluster)
        fail(Errc::wrong_state, "job {} reads the standard input of `cgjob run`, so it cannot go to Slurm",
             id);
    if (earlier->spec.stdin_passed && options.retries > earlier->options.retries) {
        fail(Errc::wrong_state,
             "job {} reads the standard input of `cgjob run`, so it cannot be given retries", id);
    }
    if (options.singleton != earlier->options.singleton) intake.check_singleton(options);
    if (options.key != earlier->options.key) {
        if (const auto keyed =
                intake.match_key(group, store::read_job(call.database(), id).value().argv.words))
            fail(Errc::key_conflict, "job {} has that key", keyed->first);
    }
    const store::Amendment amendment{
        .held = given.contains("hold") ? std::optional(options.hold) : std::nullopt,
        .not_before = group.not_before,
        .new_dependencies = given.contains("after-ok") || given.contains("after-end"),
        .new_rerunnable = given.contains("rerunnable")};
    engine.store().edit(id, group, amendment, sys::wall_now(), engine.stepper());
}

constexpr Method job_method_rows[] = {
    {"Cancel", "t", "", "id\0", Right::use, cancel_job},
    {"CancelJobs", "a{sv}b", "t", "selector\0now\0count\0", Right::use, cancel_jobs},
    {"PauseJobs", "a{sv}", "t", "selector\0count\0", Right::use, [](Call& call) { freeze_jobs(call, true); }},
    {"ResumeJobs", "a{sv}", "t", "selector\0count\0", Right::use,
     [](Call& call) { freeze_jobs(call, false); }},
    {"SignalJobs", "a{sv}sb", "t", "selector\0signal\0main_only\0count\0", Right::use, signal_jobs},
    {"HoldJobs", "a{sv}", "t", "selector\0count\0", Right::use, [](Call& call) { hold_jobs(call, true); }},
    {"ReleaseJobs", "a{sv}", "t", "selector\0count\0", Right::use,
     [](Call& call) { hold_jobs(call, false); }},
    {"RetryJobs", "a{sv}", "t", "selector\0count\0", Right::use, retry_jobs},
    {"Edit", "ta{sv}", "", "id\0options\0", Right::use, edit_job},
};

}  // namespace

std::span<const Method> job_methods() {
    return job_method_rows;
}

}  // namespace cgjob::daemon
