#include <unistd.h>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/foreground.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/map_inputs.hpp"
#include "cgjob/cli/submission.hpp"
#include "cgjob/cli/watcher.hpp"
#include "cgjob/cli/wording.hpp"

namespace cgjob::cli {
namespace {

constexpr std::size_t most_outputs_a_call = 1000;

constexpr Flag map_flags[] = {
    {"null", '0', "", "Each input ends with a NUL, and is taken exactly"},
    {"keep-order", 'k', "", "Print the jobs' output in the order of the inputs"},
    {"detach", 0, "", "Print the ids and do not wait"},
};

// Empty if there are no inputs.
sys::Fd read_map_inputs(bool null_terminated) {
    std::string inputs = sys::read_all(STDIN_FILENO);
    if (!null_terminated) inputs = must(pack_lines(inputs));
    if (inputs.empty()) return {};
    if (!inputs.ends_with('\0')) inputs.push_back('\0');
    return sys::memory_file(inputs);
}

void print_batch_ids(IdRange ids, bool json) {
    std::string text = json ? "[\n" : "";
    for (JobId id = ids.first; id <= ids.last; ++id) {
        text += json ? numbers_json({{"id", id.value}}) : fmt::to_string(id.value);
        text += !json ? "\n" : id < ids.last ? ",\n" : "\n]\n";
        if (text.size() >= 64 << 10) print(std::exchange(text, {}));
    }
    print(text);
}

void print_outputs(Client& client, Foreground& foreground, std::span<const IdRange> finished) {
    std::vector<JobId> ids;
    const auto print_some = [&] {
        auto [file, covered] = client.call("OpenOutputs", ids).read_all<sys::Fd, std::uint32_t>();
        FrameReader().read_on(file.get(), foreground.sink());
        ids.erase(ids.begin(), ids.begin() + std::min<std::ptrdiff_t>(covered, std::ssize(ids)));
    };
    for (const IdRange range : finished) {
        for (JobId id = range.first; id <= range.last && !foreground.output_cut(); ++id) {
            ids.push_back(id);
            if (ids.size() == most_outputs_a_call) print_some();
        }
    }
    while (!ids.empty() && !foreground.output_cut()) print_some();
}

// Takes the finished jobs that come before every unfinished one.
std::vector<IdRange> take_in_order(IdSet& held, const IdSet& unfinished) {
    std::vector<IdRange> ready;
    if (held.empty() || (!unfinished.empty() && unfinished.front().id < held.front().id)) return ready;
    for (const IdRange range : held.ranges()) {
        if (!unfinished.empty() && unfinished.front().id < range.first) break;
        ready.push_back(range);
        held.erase(range);
    }
    return ready;
}

int follow_batch(Client& client, const Batch& batch, bool keep_order) {
    Watcher watcher(client, batch.ids);
    Foreground foreground(client, batch.ids);
    IdSet held;
    while (!watcher.done()) {
        foreground.heed_interrupts();
        std::vector<IdRange> finished = watcher.next().finished;
        if (keep_order) {
            for (const IdRange range : finished) held.insert(range);
            // After a stop, the jobs that the others are waiting for will not finish.
            finished = client.stopped() ? held.ranges() : take_in_order(held, watcher.unfinished());
        }
        print_outputs(client, foreground, finished);
    }
    watcher.release();
    if (watcher.all_succeeded()) return foreground.conclude(0);
    foreground.write(Stream::err,
                     notice(fmt::format("{}: {}; see cgjob list --batch {}", job_count(batch.ids.size()),
                                        counts_of(watcher.results(), Names<Result>::all), batch.number)));
    return foreground.conclude(1);
}

int map_jobs(const Invocation& invocation) {
    Submission submission(invocation);
    const sys::Fd inputs = read_map_inputs(invocation.has("null"));
    if (!inputs) {
        if (invocation.json && invocation.has("detach")) print("[]\n");
        return 0;
    }
    Client client(invocation.instance, Launch::if_stopped);
    if (invocation.has("detach")) {
        print_batch_ids(submission.send_map(client, inputs).ids, invocation.json);
        return 0;
    }
    submission.watch();
    client.follow();
    catch_interrupts();
    return follow_batch(client, submission.send_map(client, inputs), invocation.has("keep-order"));
}

}  // namespace

const Verb map_verb{
    .name = "map",
    .usage = "[--] COMMAND...",
    .summary = "Run a command for each line of input, and print each job's output whole",
    .examples =
        "  ls *.wav | cgjob map -- flac {} -o {.}.flac\n"
        "  find . -name '*.log' -print0 | cgjob map -0 --detach -- gzip\n\n"
        "{} is the input, {.} the input without its extension, {/} its last component and {#} its number.\n"
        "Without any of them, the input is the last argument.",
    .operands = Operands::command,
    .table = &job_flags,
    .flags = map_flags,
    .run = map_jobs,
};

}  // namespace cgjob::cli
