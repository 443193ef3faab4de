#include "cgjob/cli/control.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag signal_flags[] = {
    {"all", 'a', "", "Every job that has processes"},
    {"main", 0, "", "Signal only each job's main process"},
};

int signal_jobs(const Invocation& invocation) {
    if (invocation.operands.empty())
        fail(Errc::invalid_argument, "signal needs a signal and jobs, as in: cgjob signal USR1 41");
    const std::string name = signal_name(must(parse_signal(invocation.operands.front())));
    Invocation jobs = invocation;
    jobs.operands.erase(jobs.operands.begin());
    const OptionTexts selector = required_selector(jobs, fmt::format("signal {}", name));

    Client client(invocation.instance);
    client.never_repeat();
    sys::Message reply = client.call("SignalJobs", selector, name, invocation.has("main"));
    return report_count(invocation, "signalled", reply.read<std::uint64_t>());
}

}  // namespace

const Verb signal_verb{
    .name = "signal",
    .usage = "SIGNAL ID...",
    .summary = "Send a signal to every process of each job",
    .examples =
        "  cgjob signal USR1 41\n"
        "  cgjob signal --main HUP --name server",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = signal_flags,
    .run = signal_jobs,
};

}  // namespace cgjob::cli
