#include <algorithm>

#include "cgjob/cli/control.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/state_change.hpp"
#include "cgjob/core/selector.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag pause_flags[] = {{"all", 'a', "", "Every running job"}};
constexpr Flag resume_flags[] = {{"all", 'a', "", "Every paused job"}};

// Returns once the kernel has confirmed the change, or the job has moved on.
std::uint64_t change_freezer(sys::Instance instance, OptionTexts selector, const char* method,
                             std::set<JobState> from) {
    Client client(instance);
    client.follow();
    selector = pin_last(client, std::move(selector));
    // A job that is being started still reads as queued, and the call is repeated until it runs. Other queued
    // ones that are named are refused.
    const auto ids = must(resolve_selector(selector)).ids;
    if (from.contains(JobState::running) && !ids.empty() &&
        std::ranges::all_of(ids, [](IdRange range) { return range.size() == 1; }))
        from.insert(JobState::queued);
    StateChange change(client, selector, std::move(from));
    const std::uint64_t count = client.call(method, selector).read<std::uint64_t>();
    change.await();
    return count;
}

int pause_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "pause");
    return report_count(invocation, "paused",
                        change_freezer(invocation.instance, selector, "PauseJobs", {JobState::running}));
}

int resume_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "resume");
    return report_count(invocation, "resumed",
                        change_freezer(invocation.instance, selector, "ResumeJobs", {JobState::paused}));
}

}  // namespace

const Verb pause_verb{
    .name = "pause",
    .usage = "ID...",
    .summary = "Freeze running jobs; they keep their slots, and their timeouts stand still",
    .examples =
        "  cgjob pause 41\n"
        "  cgjob pause --queue renders",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = pause_flags,
    .run = pause_jobs,
};

const Verb resume_verb{
    .name = "resume",
    .usage = "ID...",
    .summary = "Thaw paused jobs",
    .examples = "  cgjob resume --all",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = resume_flags,
    .run = resume_jobs,
};

}  // namespace cgjob::cli
