#include <unistd.h>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/foreground.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/map_inputs.hpp"
#include "cgjob/cli/progress_bar.hpp"
#include "cgjob/cli/submission.hpp"
#include "cgjob/cli/watcher.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {
namespace {

constexpr std::size_t most_outputs_a_call = 1000;

constexpr Flag map_flags[] = {
    {"null", '0', "", "Each input ends with a NUL, and is taken exactly"},
    {"jobs", 'j', "N", "Run at most this many of the batch at once, within the queue's slots"},
    {"halt-after", 0, "N", "Cancel the batch's queued jobs once this many have failed"},
    {"keep-order", 'k', "", "Print the jobs' output in the order of the inputs"},
    {"detach", 0, "", "Print the ids, with --json the batch's number too, and do not wait"},
};

// Empty if there are no inputs.
sys::Fd read_map_inputs(bool null_terminated) {
    std::string inputs = sys::read_all(STDIN_FILENO, capacity::batch_input_bytes);
    must(capacity::check(inputs.size(), capacity::batch_input_bytes, "bytes of inputs in a batch"));
    if (!null_terminated) inputs = must(pack_lines(inputs));
    if (inputs.empty()) return {};
    if (!inputs.ends_with('\0')) inputs.push_back('\0');
    return sys::memory_file(inputs);
}

void print_batch_ids(const Batch& batch, bool json) {
    const IdRange ids = batch.ids;
    std::string text = json ? "[\n" : "";
    for (JobId id = ids.first; id <= ids.last; ++id) {
        text += json ? numbers_json({{"id", id.value}, {"batch", batch.number}}) : fmt::to_string(id.value);
        text += !json ? "\n" : id < ids.last ? ",\n" : "\n]\n";
        if (text.size() < 64 << 10) continue;
        print(text);
        text.clear();
    }
    print(text);
    if (!json && terminal_size(Stream::err)) warn(fmt::format("this is batch {}", batch.number));
}

void print_outputs(Client& client, Watcher& watcher, const Foreground& foreground, const OutputSink& sink,
                   std::span<const IdRange> finished) {
    std::vector<JobId> ids;
    const auto print_some = [&] {
        watcher.hold_on();
        auto [file, covered] = client.call("OpenOutputs", ids).read_all<sys::Fd, std::uint32_t>();
        FrameReader().read_on(file.get(), sink);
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

std::string batch_summary(const Watcher& watcher, const Batch& batch, std::uint32_t halt_after) {
    const Totals& results = watcher.results();
    const bool halted = halt_after > 0 && failures_in(results) >= halt_after &&
                        total_of(results, name_of(Result::cancelled)) > 0;
    return fmt::format(
        "{}: {}; {}see cgjob list --batch {}", job_count(watcher.selected().size()),
        counts_of(results, Names<Result>::all),
        halted ? fmt::format("--halt-after {} cancelled the queued jobs and let the running ones finish; ",
                             halt_after)
               : "",
        batch.number);
}

void follow_batch(Client& client, Watcher& watcher, Foreground& foreground, const Batch& batch,
                  bool keep_order) {
    ProgressBar bar(batch.number, watcher, foreground.sink());
    const OutputSink sink = [&](Stream stream, std::string_view bytes) { bar.pass(stream, bytes); };
    IdSet held;
    for (std::vector<IdRange> finished = watcher.finished().ranges();;) {
        if (keep_order) {
            for (const IdRange range : finished) held.insert(range);
            finished = take_in_order(held, watcher.unfinished());
        }
        print_outputs(client, watcher, foreground, sink, finished);
        if (watcher.done()) return;
        const auto redraw_at = bar.draw();
        foreground.heed_interrupts();
        // After a stop, the jobs that the others are waiting for will not finish.
        if (client.stopped())
            print_outputs(client, watcher, foreground, sink, std::exchange(held, {}).ranges());
        finished = watcher.next(redraw_at).finished;
    }
}

int run_batch(Submission& submission, const sys::Fd& inputs, const Invocation& invocation) {
    Client client(invocation.instance, Launch::if_stopped);
    submission.watch();
    client.follow();
    catch_interrupts();
    const Batch batch = submission.send_map(client, inputs);
    Watcher watcher(client, batch.ids, submission.keyed());
    if (watcher.selected().size() < batch.ids.size()) {
        fail(Errc::no_such_job,
             "this key belongs to batch {0}, part of which is erased; to run it again, first: cgjob clean "
             "--batch {0}",
             batch.number);
    }
    Foreground foreground(client, watcher,
                          watcher.done() || submission.made(client, watcher.unfinished().front().id));
    follow_batch(client, watcher, foreground, batch, invocation.has("keep-order"));
    watcher.release();
    if (watcher.all_succeeded()) return foreground.conclude(0);
    const std::uint32_t halt_after = must(resolve_options(job_options(), invocation.options)).halt_after;
    foreground.write(Stream::err, notice(batch_summary(watcher, batch, halt_after)));
    return foreground.conclude(1);
}

// The runner keeps these with the batch, so that they hold when this process is gone.
Invocation with_batch_options(Invocation invocation) {
    for (const auto& [flag, option] :
         {std::pair("jobs", "batch-slots"), std::pair("halt-after", "halt-after")}) {
        const auto count =
            invocation.value(flag, [](std::string_view word) { return parse_integer(word, 0, 100'000); });
        if (count) invocation.options[option] = {fmt::to_string(*count)};
    }
    return invocation;
}

int map_jobs(const Invocation& given) {
    const Invocation invocation = with_batch_options(given);
    Submission submission(invocation);
    const sys::Fd inputs = read_map_inputs(invocation.has("null"));
    if (!inputs) {
        if (invocation.json && invocation.has("detach")) print("[]\n");
        return 0;
    }
    if (!invocation.has("detach")) return run_batch(submission, inputs, invocation);
    Client client(invocation.instance, Launch::if_stopped);
    print_batch_ids(submission.send_map(client, inputs), invocation.json);
    return 0;
}

}  // namespace

const Verb map_verb{
    .name = "map",
    .usage = "[--] COMMAND...",
    .summary = "Run a command for each line of input, and print each job's output whole",
    .examples =
        "  ls *.wav | cgjob map -- flac {} -o {.}.flac\n"
        "  find . -name '*.log' -print0 | cgjob map -0 --detach -- gzip\n\n"
        "{} is the input, {.} the input without its extension, {/} its last component, {/.} both,\n"
        "and {#} its number. Without any of them, the input is the last argument. {{}} is a plain {}.",
    .operands = Operands::command,
    .table = &job_flags,
    .flags = map_flags,
    .run = map_jobs,
};

}  // namespace cgjob::cli
