#include "cgjob/cli/control.hpp"
#include "cgjob/cli/selection.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag hold_flags[] = {{"all", 'a', "", "Every queued job"}};
constexpr Flag release_flags[] = {{"all", 'a', "", "Every held job"}};

int hold_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "hold");
    Client client(invocation.instance);
    return report_count(invocation, "held",
                        client.call("HoldJobs", pin_last(client, selector)).read<std::uint64_t>());
}

int release_jobs(const Invocation& invocation) {
    const OptionTexts selector = required_selector(invocation, "release");
    Client client(invocation.instance);
    return report_count(invocation, "released",
                        client.call("ReleaseJobs", pin_last(client, selector)).read<std::uint64_t>());
}

}  // namespace

const Verb hold_verb{
    .name = "hold",
    .usage = "ID...",
    .summary = "Keep queued jobs from starting",
    .examples = "  cgjob hold --batch 3",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = hold_flags,
    .run = hold_jobs,
};

const Verb release_verb{
    .name = "release",
    .usage = "ID...",
    .summary = "Let held jobs start",
    .examples = "  cgjob release 41-50",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = release_flags,
    .run = release_jobs,
};

}  // namespace cgjob::cli
