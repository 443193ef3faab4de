#include "cgjob/cli/console.hpp"
#include "cgjob/cli/control.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag cancel_flags[] = {
    {"all", 'a', "", "Every unfinished job"},
    {"now", 0, "", "Kill at once, without the grace"},
    {"no-wait", 0, "", "Return without waiting for the jobs to finish"},
};

int cancel_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "cancel");
    Client client(invocation.instance);
    client.follow();
    // The watch turns the selector into ids, which mean the same jobs if the call has to be repeated.
    std::optional<Watcher> watcher(std::in_place, client, selector);
    if (watcher->selected().empty() && !selector.empty()) return report_count(invocation, "cancelled", 0);
    std::uint64_t count = watcher->unfinished().size();
    if (count > 0) {
        OptionTexts pinned = selector_of(watcher->unfinished().ranges());
        const bool by_state = selector.contains("state");
        if (by_state) pinned["state"] = selector.at("state");
        const auto cancelled = client.call("CancelJobs", pinned, invocation.has("now")).read<std::uint64_t>();
        // Jobs that have left the state since the watch go on, and are not waited for.
        if (by_state && std::exchange(count, cancelled) > cancelled) {
            pinned["state"].emplace_back(name_of(JobState::stopping));
            watcher.emplace(client, pinned);
        }
    }
    if (!invocation.has("no-wait")) watcher->await_all();
    watcher->release();
    if (invocation.json) print(numbers_json({{"cancelled", count}}) + '\n');
    return 0;
}

}  // namespace

const Verb cancel_verb{
    .name = "cancel",
    .usage = "ID...",
    .summary = "End jobs, and return when none of their processes is left",
    .examples =
        "  cgjob cancel 41 42\n"
        "  cgjob cancel --batch 3 --state queued",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = cancel_flags,
    .run = cancel_jobs,
};

}  // namespace cgjob::cli
