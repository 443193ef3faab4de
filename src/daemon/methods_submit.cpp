#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/core/command_template.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/submit_options.hpp"

namespace cgjob::daemon {
namespace {

using Words = std::vector<std::string>;
// A map's commands depend on whether they run under a shell.
using MakeCommands = std::function<store::Commands(const JobOptions&)>;

store::Receipt store_jobs(Call& call, SubmitOptions& options, bool is_batch,
                          const MakeCommands& make_commands) {
    Engine& engine = call.engine;
    Intake intake(engine, call.caller);
    store::Submission submission = intake.new_submission(is_batch, options.token);
    store::JobGroup& group = submission.groups.emplace_back(intake.prepare_new(options.texts));
    group.commands = make_commands(group.options);
    if (auto keyed = intake.match_key(group)) return *keyed;
    intake.admit(group.options);
    if (options.input) {
        if (is_batch || !group.options.stdin_path.empty()) {
            fail(Errc::invalid_argument, "{}: is only for a single job without `stdin`", api::stdin_fd_key);
        }
        if (group.options.retries > 0 && lseek(options.input.get(), 0, SEEK_CUR) < 0) {
            fail(Errc::invalid_argument,
                 "a retry could not read the piped standard input again; give a file, or </dev/null, or "
                 "--retries 0");
        }
        must(capacity::check(engine.runner().scheduler().room().of_user(call.caller.uid).passed_inputs + 1,
                             capacity::passed_inputs_a_user,
                             "queued jobs with a passed standard input for each user"));
        engine.require_keeper();
        group.spec.stdin_passed = true;
    }
    auto receipt = engine.submit(std::move(submission));
    if (options.input) engine.keeper().send(wire::HoldInput{receipt.first}, std::move(options.input));
    return receipt;
}

void submit(Call& call, bool is_batch, const MakeCommands& make_commands) {
    SubmitOptions options = read_submit_options(call);
    auto receipt = earlier_receipt(call, options);
    if (!receipt) receipt = store_jobs(call, options, is_batch, make_commands);
    if (options.watch && receipt->count > 0) call.watch(std::array{receipt->ids()});
    if (is_batch) {
        call.reply.write(receipt->batch.value_or(0), receipt->first, receipt->count);
    } else {
        call.reply.write(receipt->first);
    }
}

void submit_listed(Call& call, bool is_batch, const std::vector<Words>& commands) {
    submit(call, is_batch, [&](const JobOptions&) {
        return [&](const auto& add) {
            for (const Words& argv : commands) add(argv);
        };
    });
}

// Any other kind of file could keep the daemon waiting.
std::string read_map_inputs(const sys::Fd& file) {
    struct stat status {};
    if (fcntl(file.get(), F_GET_SEALS) < 0 || fstat(file.get(), &status) < 0) {
        fail(Errc::invalid_argument, "the inputs must be in a memfd");
    }
    must(capacity::check(status.st_size, capacity::batch_input_bytes, "bytes of inputs in a batch"));
    std::string inputs(status.st_size, '\0');
    if (pread(file.get(), inputs.data(), inputs.size(), 0) != status.st_size) {
        fail(Errc::invalid_argument, "the inputs cannot be read");
    }
    return inputs;
}

// The store would find out only after writing gigabytes.
void check_batch_size(const store::Commands& commands) {
    std::uint64_t bytes = 0;
    commands([&](std::span<const std::string> argv) {
        for (const auto& word : argv) bytes += word.size() + 1;
        must(capacity::check(bytes, capacity::batch_command_bytes, "bytes of commands in a batch"));
    });
}

void submit_map(Call& call) {
    const Words words = api::read_byte_words(call.request);
    must(check_command(words));
    const std::string inputs = read_map_inputs(call.request.read<sys::Fd>());
    must(capacity::check(std::count(inputs.begin(), inputs.end(), '\0'), capacity::batch_jobs,
                         "jobs in a batch"));
    submit(call, true, [&](const JobOptions& options) {
        store::Commands commands = [&, command = CommandTemplate(words, options.shell)](const auto& add) {
            std::uint64_t number = 0;
            for_each_packed(inputs, [&](std::string_view input) { add(command.expand(input, ++number)); });
        };
        check_batch_size(commands);
        return commands;
    });
}

constexpr Method submit_method_rows[] = {
    {"Submit", "asa{sv}", "t", "argv\0options\0id\0", Right::use,
     [](Call& call) { submit_listed(call, false, {call.request.read<Words>()}); }},
    {"SubmitBytes", "aaya{sv}", "t", "argv\0options\0id\0", Right::use,
     [](Call& call) { submit_listed(call, false, {api::read_byte_words(call.request)}); }},
    {"SubmitBatch", "aasa{sv}", "ttt", "commands\0options\0batch\0first\0count\0", Right::use,
     [](Call& call) { submit_listed(call, true, call.request.read<std::vector<Words>>()); }},
    {"SubmitMap", "aayha{sv}", "ttt", "command\0inputs\0options\0batch\0first\0count\0", Right::use,
     submit_map},
    {"SubmitGraph", "a(saaya{sv})a{sv}b", "tat", "jobs\0options\0dry_run\0batch\0ids\0", Right::use,
     submit_graph},
};

}  // namespace

std::span<const Method> submit_methods() {
    return submit_method_rows;
}

}  // namespace cgjob::daemon
