#include <algorithm>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/state_change.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

constexpr TableFlags queue_flags{"Queue settings", rows_of<queue_options>, add_to<queue_options>};

constexpr Column queue_columns[] = {{.heading = "QUEUE", .least = 12},
                                    {"SLOTS", true},
                                    {"RUNNING", true},
                                    {"QUEUED", true},
                                    {"STATE"},
                                    {.heading = "SETTINGS", .least = 12, .dispensable = 1}};

constexpr Flag queue_pause_flags[] = {{"freeze", 0, "", "Pause its running jobs too"}};

std::string checked_queue_name(const std::string& word) {
    if (!sys::is_bus_text(word))
        fail(Errc::invalid_argument, "the queue's name \"{}\" is not UTF-8 text", word);
    return must(parse_queue_name(word));
}

std::string named_or_default_queue(const Invocation& invocation) {
    if (invocation.operands.size() > 1) fail(Errc::invalid_argument, "give one queue at a time");
    return invocation.operands.empty() ? std::string(default_queue)
                                       : checked_queue_name(invocation.operands.front());
}

int list_queues(const Invocation& invocation) {
    const auto queues = Client(invocation.instance).call("ListQueues").read<std::vector<QueueLoad>>();
    if (invocation.json) {
        print(queues_json(queues) + '\n');
        return 0;
    }
    std::vector<Row> rows;
    rows.reserve(queues.size());
    for (const QueueLoad& queue : queues) {
        rows.push_back({text_cell(queue.name),
                        {fmt::to_string(queue.slots)},
                        {fmt::to_string(queue.running)},
                        {fmt::to_string(queue.queued)},
                        queue.paused ? Span{"paused", Tone::wary} : Span{"active"},
                        text_cell(fmt::format("{}", fmt::join(queue.settings, ", ")))});
    }
    Table(queue_columns).print_rows(rows);
    return 0;
}

int set_queue(const Invocation& invocation) {
    if (invocation.operands.size() != 1) {
        fail(Errc::invalid_argument, "queue set needs one name, as in: cgjob queue set default --slots 4");
    }
    const std::string name = checked_queue_name(invocation.operands.front());
    Client(invocation.instance, Launch::if_stopped).call("SetQueue", name, invocation.options);
    return 0;
}

int reset_queue(const Invocation& invocation) {
    if (invocation.operands.empty()) {
        fail(Errc::invalid_argument, "queue reset needs a name, as in: cgjob queue reset default slots");
    }
    const std::string name = checked_queue_name(invocation.operands.front());
    const std::vector settings(invocation.operands.begin() + 1, invocation.operands.end());
    for (const auto& setting : settings) must(find_option(queue_options(), setting));
    Client(invocation.instance, Launch::if_stopped).call("ResetQueue", name, settings);
    return 0;
}

bool is_frozen(Client& client, const std::string& name) {
    return std::ranges::any_of(client.call("ListQueues").read<std::vector<QueueLoad>>(),
                               [&](const QueueLoad& queue) {
                                   return queue.name == name && queue.paused &&
                                          std::ranges::count(queue.settings, "freeze=true") > 0;
                               });
}

// Where the request freezes or thaws the queue's jobs, it returns once the kernel has confirmed that.
template <class... Arguments>
int switch_queue(const Invocation& invocation, const char* method, const Arguments&... arguments) {
    const std::string name = named_or_default_queue(invocation);
    Client client(invocation.instance, Launch::if_stopped);
    client.follow();
    const bool was_frozen = is_frozen(client, name);
    client.call(method, name, arguments...);
    if (is_frozen(client, name) == was_frozen) return 0;
    const OptionTexts its_jobs{{"queue", {name}}, {"owner", {"all"}}};
    StateChange(client, its_jobs, {was_frozen ? JobState::paused : JobState::running}).await();
    return 0;
}

int pause_queue(const Invocation& invocation) {
    return switch_queue(invocation, "PauseQueue", invocation.has("freeze"));
}

int resume_queue(const Invocation& invocation) {
    return switch_queue(invocation, "ResumeQueue");
}

}  // namespace

const Verb queue_list_verb{
    .name = "queue list",
    .summary = "List the queues and how full they are",
    .examples = "  cgjob queue list --json",
    .run = list_queues,
};

const Verb queue_set_verb{
    .name = "queue set",
    .usage = "NAME",
    .summary = "Make a queue, or change its settings",
    .examples =
        "  cgjob queue set downloads --slots 3 --retries 2\n"
        "  cgjob queue set default --on-idle 'notify-send \"$CGJOB_FAILED of $CGJOB_TOTAL failed\"'",
    .operands = Operands::words,
    .table = &queue_flags,
    .run = set_queue,
};

const Verb queue_reset_verb{
    .name = "queue reset",
    .usage = "NAME [SETTING...]",
    .summary = "Forget what queue set has stored, so that the config applies again",
    .examples = "  cgjob queue reset default slots",
    .operands = Operands::words,
    .run = reset_queue,
};

const Verb queue_pause_verb{
    .name = "queue pause",
    .usage = "[NAME]",
    .summary = "Start no more jobs of this queue, or of the default one",
    .examples = "  cgjob queue pause --freeze renders",
    .operands = Operands::words,
    .flags = queue_pause_flags,
    .run = pause_queue,
};

const Verb queue_resume_verb{
    .name = "queue resume",
    .usage = "[NAME]",
    .summary = "Let a paused queue go on",
    .examples = "  cgjob queue resume renders",
    .operands = Operands::words,
    .run = resume_queue,
};

}  // namespace cgjob::cli
