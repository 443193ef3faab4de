#include "cgjob/daemon/intake.hpp"

#include "cgjob/core/capacity.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/daemon/accounts.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/local_time.hpp"

namespace cgjob::daemon {
namespace {

// The job's own, which is the submitter's unless it was set.
std::string time_zone_of(const JobOptions& options) {
    std::string zone;
    for (const auto* variables : {&options.environment, &options.env}) {
        for (const auto& variable : *variables) {
            if (variable.starts_with("TZ=")) zone = variable.substr(3);
        }
    }
    // A zone that is a path would have the daemon open a file of the user's choosing.
    if (zone.starts_with(':')) zone.erase(0, 1);
    if (const auto name = zone.rfind("zoneinfo/"); name != std::string::npos) zone.erase(0, name + 9);
    return zone.starts_with('/') || zone.starts_with(':') || zone.find("..") != std::string::npos ? "" : zone;
}

}  // namespace

Intake::Intake(Engine& engine, Caller caller, std::optional<std::uint32_t> owner)
    : engine_(engine),
      database_(engine.store().database()),
      caller_(caller),
      uid_(owner.value_or(caller.uid)),
      now_(sys::wall_now()) {}

store::Submission Intake::new_submission(bool is_batch, const std::string& token) {
    store::Submission submission{.is_batch = is_batch, .uid = uid_, .token = token};
    if (authorize(caller_, Right::administer)) return submission;
    engine_.check_disk();
    const std::uint64_t most = engine_.quota().queued;
    submission.allowance = {most - std::min(most, engine_.runner().scheduler().unfinished_of(uid_)),
                            engine_.bytes_left_for(uid_)};
    return submission;
}

void Intake::require_room(std::uint64_t more_jobs) {
    must(new_submission(false, "").allowance.check(more_jobs, 1));
}

const QueueSettings& Intake::queue_in(const OptionTexts& texts) const {
    const auto queue = texts.find("queue");
    return engine_.runner().scheduler().settings(queue != texts.end() ? queue->second.at(0) : default_queue);
}

void Intake::follow_queue(OptionTexts& texts) const {
    if (queue_in(texts).runs_on_cluster()) {
        texts[on_cluster_option] = {"true"};
    } else if (const auto earlier = texts.find(on_cluster_option); earlier != texts.end()) {
        texts.erase(earlier);
    }
}

store::JobGroup Intake::prepare_new(const OptionTexts& given) {
    const auto& defaults = queue_in(given).defaults;
    check_given(given);
    OptionTexts texts = overlay_options(defaults, given);
    follow_queue(texts);
    OptionTexts names;
    for (const auto& [name, words] : texts) names[name];
    return prepare(std::move(texts), names, engine_.store().next_job());
}

store::JobGroup Intake::prepare(OptionTexts texts, const OptionTexts& given, JobId own) {
    complete_options(texts, login_of(uid_));
    must(capacity::check(size_of(texts), capacity::option_bytes, "bytes in a job's options and environment"));
    std::uint64_t words = 0;
    for (const auto& [name, values] : texts) words += values.size();
    must(capacity::check(words, capacity::words, "values in a job's options and environment"));
    JobOptions options = must(resolve_options(job_options(), texts));
    must(capacity::check(std::max(options.cwd.size(), options.stdin_path.size()), capacity::path_bytes,
                         "bytes in a path"));
    for (const auto& [name, references] :
         {std::pair("after-ok", &options.after_ok), std::pair("after-end", &options.after_end)}) {
        if (!given.contains(name)) continue;
        try {
            texts[name] = resolve_references(*references, own);
        } catch (const store::StorageFailure&) {
            throw;
        } catch (const Failure& failure) {
            throw Failure(about_option(name, failure.error()));
        }
    }
    const auto not_before = start_time(options, given);
    if (std::string variables = pack(std::exchange(options.environment, {}));
        variables != environment_.view())
        environment_ = store::SharedText(std::move(variables));
    texts.erase("environment");
    return {{.options = std::move(texts), .uid = uid_, .environment = environment_},
            std::move(options),
            not_before};
}

void Intake::leave_out_others(const JobReferences& references, IdSet& ids) {
    if (ids.empty()) return;
    for (const IdRange range : references.ids) {
        if (range.size() == 1) must(authorize(caller_, Right::own, store::owner_of(database_, range.first)));
    }
    if (auto asked = ids.ranges(); asked != sifted_.asked) {
        const bool any_own = store::keep_own_jobs(database_, caller_.uid, ids);
        sifted_ = {std::move(asked), ids, any_own};
    }
    ids = sifted_.own;
    // Waiting for nothing would start the job at once.
    if (!sifted_.any_own) must(authorize(caller_, Right::own));
}

std::vector<std::string> Intake::resolve_references(const JobReferences& references, JobId own) {
    store::require_named_jobs(database_, {.ids = references.ids});
    const JobId newest = engine_.store().next_job() - 1;
    IdSet ids;
    // Jobs that come later must not slip into a range.
    for (const IdRange range : references.ids)
        ids.insert({std::max(range.first, JobId{1}), std::min(range.last, newest)});
    for (const IdRange draft : store::drafted_ids(database_)) ids.erase(draft);
    if (references.last) {
        const JobId last =
            store::last_job(database_, engine_.is_shared() ? std::optional(caller_.uid) : std::nullopt);
        if (last == JobId{}) fail(Errc::no_such_job, "there is no last job, as you have none");
        ids.insert(last);
    }
    for (const std::uint64_t batch : references.batches) {
        store::require_named_jobs(database_, {.batch = batch});
        ids.insert(store::batch_ids(database_, batch).value());
    }
    if (!authorize(caller_, Right::own)) leave_out_others(references, ids);
    if (const auto later = ids.next_from(own)) {
        fail(Errc::invalid_argument, "a job can wait only for earlier ones, and {} is not before {}", *later,
             own);
    }
    for (const auto& name : references.names) {
        const auto named = named_.find(name);
        if (named == named_.end())
            fail(Errc::invalid_argument, "\"name:{:.80}\" is only for the jobs of one graph", name);
        ids.insert(named->second);
    }
    std::vector<std::string> words;
    for (const IdRange range : ids.ranges()) words.push_back(fmt::format("{}-{}", range.first, range.last));
    return words;
}

std::optional<WallTime> Intake::start_time(const JobOptions& options, const OptionTexts& given) const {
    const bool has_time = options.at && given.contains("at");
    const bool has_delay = options.delay && given.contains("delay");
    if (!has_time && !has_delay) return std::nullopt;
    WallTime time = now_;
    if (has_time) {
        const auto& [date, time_of_day, offset] = *options.at;
        const std::string zone = offset ? fmt::format("{}{:02}:{:02}", *offset < 0min ? '-' : '+',
                                                      abs(*offset) / 1h, abs(*offset) % 1h / 1min)
                                        : time_zone_of(options);
        time = sys::local_moment(date, time_of_day, zone, now_);
    }
    return time + (has_delay ? *options.delay : 0s);
}

std::optional<store::Receipt> Intake::match_key(store::JobGroup& group, std::span<const std::string> argv) {
    if (group.options.key.empty()) return std::nullopt;
    store::CommandDigest command;
    command.add(argv);
    return match_key(group, command);
}

std::optional<store::Receipt> Intake::match_key(store::JobGroup& group,
                                                const store::CommandDigest& commands) {
    if (group.options.key.empty()) return std::nullopt;
    group.spec.command_digest = commands.text();
    const auto keyed = store::find_keyed(database_, uid_, group.options.key);
    if (keyed) require_whole(keyed->receipt.first);
    if (keyed && keyed->command_digest != group.spec.command_digest) {
        fail(Errc::key_conflict,
             "the key \"{:.80}\" belongs to job {}, which has a different command; use another key, or clean "
             "that job",
             group.options.key, keyed->receipt.first);
    }
    return keyed ? std::optional(keyed->receipt) : std::nullopt;
}

// A draft may yet be discarded, so it is no ground for an answer.
void Intake::require_whole(JobId id) {
    if (!store::is_drafted(database_, id)) return;
    if (engine_.fault()) throw Failure(*engine_.fault());
    fail(Errc::unavailable, "a batch with the same key or singleton name is being stored; try again");
}

void Intake::check_given(const OptionTexts& given) const {
    if (given.contains(on_cluster_option))
        fail(Errc::invalid_argument, "{}: follows from the job's queue, and cannot be given",
             on_cluster_option);
    const auto nice = given.find("nice");
    if (nice == given.end() || parse_integer(nice->second.at(0), 0, INT32_MAX)) return;
    if (const auto allowed = authorize(caller_, Right::administer); !allowed)
        throw Failure(about_option("a negative nice", allowed.error()));
}

void Intake::check_singleton(const JobOptions& options) {
    if (options.singleton.empty()) return;
    if (const auto job = store::find_singleton(database_, uid_, options.singleton)) {
        require_whole(*job);
        fail(Errc::singleton_busy,
             "job {} of the singleton \"{:.80}\" is not finished, so nothing was stored", *job,
             options.singleton);
    }
}

void Intake::require_admission(const JobOptions& options) {
    if (engine_.fault()) throw Failure(*engine_.fault());
    engine_.check_disk();
    must(engine_.runner().admit(options.queue));
}

void Intake::admit(const JobOptions& options) {
    require_admission(options);
    check_runnable(options);
    check_singleton(options);
}

void Intake::check_runnable(const JobOptions& options) {
    if (options.on_cluster) return must(check_for_cluster(options));
    must(check_enforceable(options.limits, options.scope, engine_.abilities()));
    must(check_demand(engine_.runner().scheduler().resources(), demand_of(options)));
}

}  // namespace cgjob::daemon
