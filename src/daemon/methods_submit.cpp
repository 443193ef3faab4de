#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/core/command_template.hpp"
#include "cgjob/core/packed.hpp"
#include "cgjob/daemon/filing.hpp"

namespace cgjob::daemon {
namespace {

using Words = std::vector<std::string>;

void submit(Call& call, bool is_batch, bool is_large, Filing::MakeSlices make_slices) {
    auto filing = std::make_shared<Filing>(read_submit_options(call), is_batch, std::move(make_slices));
    if (is_large) {
        call.rest = [filing](Call& later) { return filing->step(later); };
        return;
    }
    while (!filing->step(call)) {
    }
}

void submit_listed(Call& call, bool is_batch, std::vector<Words> listed) {
    const auto commands = std::make_shared<const std::vector<Words>>(std::move(listed));
    submit(call, is_batch, commands->size() > Filing::slice_jobs, [commands](const JobOptions&) {
        std::vector<store::Commands> slices;
        for (std::span<const Words> left = *commands; slices.empty() || !left.empty();) {
            const auto slice = left.first(std::min(left.size(), Filing::slice_jobs));
            slices.emplace_back([slice](const auto& add) {
                for (const Words& argv : slice) add(argv);
            });
            left = left.subspan(slice.size());
        }
        return slices;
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

std::vector<store::Commands> slice_map(const Words& words, std::string_view inputs, bool shell) {
    const auto command = std::make_shared<const CommandTemplate>(words, shell);
    const std::size_t command_bytes = pack(words).size();
    std::vector<store::Commands> slices;
    for (std::uint64_t count = 0; slices.empty() || !inputs.empty();) {
        const std::uint64_t earlier = count;
        std::size_t size = 0;
        for (; size < inputs.size() && count - earlier < Filing::slice_jobs &&
               size + (count - earlier) * command_bytes < Filing::slice_bytes;
             ++count)
            size = std::min(inputs.find('\0', size), inputs.size() - 1) + 1;
        must(capacity::check(count, capacity::batch_jobs, "jobs in a batch"));
        slices.emplace_back([command, earlier, slice = inputs.substr(0, size)](const auto& add) {
            std::uint64_t number = earlier;
            for_each_packed(slice, [&](std::string_view input) { add(command->expand(input, ++number)); });
        });
        inputs.remove_prefix(size);
    }
    return slices;
}

void submit_map(Call& call) {
    const Words words = api::read_byte_words(call.request);
    must(check_command(words));
    const auto inputs = std::make_shared<const std::string>(read_map_inputs(call.request.read<sys::Fd>()));
    const bool is_large = slice_map(words, *inputs, false).size() > 1;
    submit(call, true, is_large,
           [words, inputs](const JobOptions& options) { return slice_map(words, *inputs, options.shell); });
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
