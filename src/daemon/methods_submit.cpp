#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/api/names.hpp"
#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/command_template.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/daemon/accounts.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t longest_token = 256;
constexpr off_t largest_map_input = off_t{1} << 30;

// The a{sv} of a submission.
struct SubmitOptions {
    OptionTexts texts;
    JobOptions job;
    std::string token;
    sys::Fd input;
    bool watch = false;
};

template <class T>
T read_typed(sys::Message& message, const std::string& key, const std::string& signature) {
    if (signature != sys::Codec<T>::signature()) {
        fail(Errc::invalid_argument, R"({}: has the type "{}", not "{}")", key, sys::Codec<T>::signature(),
             signature);
    }
    return message.read<T>();
}

SubmitOptions read_submit_options(Call& call) {
    SubmitOptions options;
    call.request.read_entries([&](const std::string& key, const std::string& signature) {
        if (key == api::token_key) {
            options.token = read_typed<std::string>(call.request, key, signature);
        } else if (key == api::stdin_fd_key) {
            options.input = read_typed<sys::Fd>(call.request, key, signature);
        } else if (key == api::watch_key) {
            options.watch = read_typed<bool>(call.request, key, signature);
        } else {
            api::read_option(call.request, key, signature, job_options(), options.texts);
        }
    });
    if (options.token.size() > longest_token)
        fail(Errc::invalid_argument, "token: is longer than {} bytes", longest_token);
    complete_options(options.texts, login_of(call.caller));
    options.job = must(resolve_options(job_options(), options.texts));
    return options;
}

store::Receipt store_jobs(Call& call, SubmitOptions& options, store::Submission submission) {
    Engine& engine = call.engine;
    if (engine.fault()) throw Failure(*engine.fault());
    engine.check_disk();
    must(engine.runner().admit(options.job.queue));
    if (options.input) {
        if (submission.is_batch || !options.job.stdin_path.empty()) {
            fail(Errc::invalid_argument, "{}: is only for a single job without `stdin`", api::stdin_fd_key);
        }
        if (!engine.keeper().connected()) fail(Errc::unavailable, "the keeper is starting; try again");
    }
    submission.spec = {
        .options = std::move(options.texts), .uid = call.caller, .stdin_passed = bool(options.input)};
    submission.token = options.token;
    const auto [receipt, ticket] = engine.store().add(std::move(submission), options.job, sys::wall_now());
    if (receipt.count > 0) engine.step(event::Queued{receipt.ids(), ticket});
    if (options.input) engine.keeper().send(wire::HoldInput{receipt.first}, std::move(options.input));
    return receipt;
}

// A repeat is answered even during a stop: the job is stored, and the caller must not think otherwise.
void submit(Call& call, SubmitOptions options, store::Submission submission) {
    const bool is_batch = submission.is_batch;
    auto receipt =
        options.token.empty() ? std::nullopt : call.engine.store().receipt_for(call.caller, options.token);
    if (!receipt) receipt = store_jobs(call, options, std::move(submission));
    if (options.watch && receipt->count > 0)
        call.watches.add(call.bus, call.request.sender(), std::array{receipt->ids()});
    if (is_batch) {
        call.reply.write(receipt->batch.value_or(0), receipt->first, receipt->count);
    } else {
        call.reply.write(receipt->first);
    }
}

void submit_one(Call& call, const Words& argv) {
    submit(call, read_submit_options(call), {.commands = [&](const auto& add) { add(argv); }});
}

void submit_batch(Call& call) {
    const auto commands = call.request.read<std::vector<Words>>();
    submit(call, read_submit_options(call), {.is_batch = true, .commands = [&](const auto& add) {
                                                 for (const Words& argv : commands) add(argv);
                                             }});
}

// Any other kind of file could keep the daemon waiting.
std::string read_map_inputs(const sys::Fd& file) {
    struct stat status {};
    if (fcntl(file.get(), F_GET_SEALS) < 0 || fstat(file.get(), &status) < 0) {
        fail(Errc::invalid_argument, "the inputs must be in a memfd");
    }
    if (status.st_size > largest_map_input) {
        fail(Errc::invalid_argument, "the inputs are longer than {} bytes; split them", largest_map_input);
    }
    std::string inputs(status.st_size, '\0');
    if (pread(file.get(), inputs.data(), inputs.size(), 0) != status.st_size) {
        fail(Errc::invalid_argument, "the inputs cannot be read");
    }
    return inputs;
}

void submit_map(Call& call) {
    const Words words = api::read_byte_words(call.request);
    must(check_command(words));
    const std::string inputs = read_map_inputs(call.request.read<sys::Fd>());
    SubmitOptions options = read_submit_options(call);
    const CommandTemplate command(words, options.job.shell);
    submit(call, std::move(options), {.is_batch = true, .commands = [&](const auto& add) {
                                          std::uint64_t number = 0;
                                          for_each_packed(inputs, [&](std::string_view input) {
                                              add(command.expand(input, ++number));
                                          });
                                      }});
}

constexpr Method submit_method_rows[] = {
    {"Submit", "asa{sv}", "t", "argv\0options\0id\0",
     [](Call& call) { submit_one(call, call.request.read<Words>()); }},
    {"SubmitBytes", "aaya{sv}", "t", "argv\0options\0id\0",
     [](Call& call) { submit_one(call, api::read_byte_words(call.request)); }},
    {"SubmitBatch", "aasa{sv}", "ttt", "commands\0options\0batch\0first\0count\0", submit_batch},
    {"SubmitMap", "aayha{sv}", "ttt", "command\0inputs\0options\0batch\0first\0count\0", submit_map},
};

}  // namespace

std::span<const Method> submit_methods() {
    return submit_method_rows;
}

}  // namespace cgjob::daemon
