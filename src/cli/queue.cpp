#include "cgjob/cli/client.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

constexpr TableFlags queue_flags{"Queue settings", rows_of<queue_options>, add_to<queue_options>};

constexpr Column queue_columns[] = {
    {"QUEUE", false, 0.5}, {"SLOTS", true}, {"RUNNING", true}, {"QUEUED", true}};

int list_queues(const Invocation& invocation) {
    const auto queues = Client(invocation.instance).call("ListQueues").read<std::vector<QueueLoad>>();
    if (invocation.json) {
        print(queues_json(queues) + '\n');
        return 0;
    }
    std::vector<Table::Row> rows;
    rows.reserve(queues.size());
    for (const QueueLoad& queue : queues) {
        rows.push_back({queue.name, fmt::to_string(queue.slots), fmt::to_string(queue.running),
                        fmt::to_string(queue.queued)});
    }
    Table(queue_columns).print_rows(rows);
    return 0;
}

int set_queue(const Invocation& invocation) {
    if (invocation.operands.size() != 1) {
        fail(Errc::invalid_argument, "queue set needs one name, as in: cgjob queue set default --slots 4");
    }
    const std::string name = must(parse_queue_name(invocation.operands.front()));
    if (!sys::is_bus_text(name))
        fail(Errc::invalid_argument, "the queue's name \"{}\" is not UTF-8 text", name);
    Client(invocation.instance, Launch::if_stopped).call("SetQueue", name, invocation.options);
    return 0;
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
    .examples = "  cgjob queue set downloads --slots 3",
    .operands = Operands::words,
    .table = &queue_flags,
    .run = set_queue,
};

}  // namespace cgjob::cli
