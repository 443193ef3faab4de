#include "cgjob/cli/candidates.hpp"

#include <algorithm>
#include <csignal>
#include <set>

#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr std::uint32_t jobs_on_offer = 200;

template <class Item, class... Arguments>
std::vector<Item> ask_briefly(sys::Instance instance, const char* method, const Arguments&... arguments) {
    try {
        Client client(instance, Launch::never);
        client.set_deadline(sys::mono_now());
        return client.call(method, arguments...).template read<std::vector<Item>>();
    } catch (const Failure&) {
        return {};
    } catch (const DeadlinePassed&) {
        return {};
    }
}

// The newest first. Another user's, whose command is not told, cannot be acted on.
std::vector<JobRecord> offered_jobs(sys::Instance instance) {
    auto jobs = ask_briefly<JobRecord>(instance, "Overview", jobs_on_offer);
    std::erase_if(jobs, [](const JobRecord& job) { return job.argv.words.empty(); });
    std::ranges::reverse(jobs);
    return jobs;
}

bool acts_on(const Verb& verb, const JobRecord& job) {
    if (&verb == &pause_verb) return job.state == JobState::running;
    if (&verb == &resume_verb) return job.state == JobState::paused;
    if (&verb == &hold_verb) return job.state == JobState::queued && job.reason != Reason::held;
    if (&verb == &release_verb) return job.reason == Reason::held;
    const bool finished = job.state == JobState::finished;
    if (&verb == &signal_verb) return !finished && job.state != JobState::queued;
    if (&verb == &cancel_verb || &verb == &edit_verb) return !finished;
    if (&verb == &retry_verb || &verb == &clean_verb) return finished;
    return true;
}

Candidates job_candidates(sys::Instance instance, const Verb& verb) {
    Candidates candidates;
    for (const JobRecord& job : offered_jobs(instance)) {
        if (!acts_on(verb, job)) continue;
        candidates.push_back(
            {fmt::to_string(job.id.value),
             fmt::format("{}: {:.60}", job.result ? name_of(*job.result) : name_of(job.state),
                         job.name.value_or(quoted_command(job.argv.words)))});
    }
    candidates.push_back({"last", "The job that you submitted last"});
    return candidates;
}

Candidates name_candidates(sys::Instance instance, const Verb& verb) {
    Candidates candidates;
    std::set<std::string> seen;
    for (const JobRecord& job : offered_jobs(instance)) {
        if (job.name && acts_on(verb, job) && seen.insert(*job.name).second)
            candidates.push_back({*job.name});
    }
    return candidates;
}

Candidates queue_candidates(sys::Instance instance) {
    Candidates candidates;
    for (const QueueLoad& queue : ask_briefly<QueueLoad>(instance, "ListQueues")) {
        candidates.push_back({queue.name, fmt::format("{} running, {} queued", queue.running, queue.queued)});
    }
    return candidates;
}

Candidates setting_candidates() {
    Candidates candidates;
    for (const auto& setting : queue_options())
        candidates.push_back({std::string(setting.info.name), std::string(setting.info.help)});
    return candidates;
}

Candidates signal_candidates() {
    Candidates candidates;
    for (int number = SIGHUP; number <= SIGSYS; ++number) candidates.push_back({signal_name(number)});
    return candidates;
}

template <Named Enum>
Candidates enum_candidates() {
    Candidates candidates;
    for (const std::string_view name : Names<Enum>::all) candidates.push_back({std::string(name)});
    return candidates;
}

// Of "N|infinity", the words that stand for themselves.
Candidates literal_candidates(std::string_view placeholder) {
    Candidates candidates;
    for (std::size_t start = 0, end = 0; start < placeholder.size(); start = end + 1) {
        end = std::min(placeholder.find('|', start), placeholder.size());
        if (placeholder[start] >= 'a' && placeholder[start] <= 'z')
            candidates.push_back({std::string(placeholder.substr(start, end - start))});
    }
    return candidates;
}

}  // namespace

Candidates candidates_for(std::string_view placeholder, const Verb& verb, sys::Instance instance) {
    if (placeholder == "ID") return job_candidates(instance, verb);
    if (placeholder == "JOBS") return job_candidates(instance, list_verb);
    if (placeholder == "NAME" && verb.table == &selector_flags) return name_candidates(instance, verb);
    if (placeholder == "QUEUE") return queue_candidates(instance);
    if (placeholder == "SETTING") return setting_candidates();
    if (placeholder == "SIGNAL") return signal_candidates();
    if (placeholder == "STATE") return enum_candidates<JobState>();
    if (placeholder == "RESULT") return enum_candidates<Result>();
    return literal_candidates(placeholder);
}

}  // namespace cgjob::cli
