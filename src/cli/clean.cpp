#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/wording.hpp"

namespace cgjob::cli {
namespace {

constexpr Flag clean_flags[] = {{"all", 'a', "", "Every finished job, whatever its result"}};

int clean_jobs(const Invocation& invocation) {
    OptionTexts selector = selector_of(invocation);
    if (selector.empty() && !invocation.has("all"))
        selector["result"] = {std::string(name_of(Result::success))};
    Client client(invocation.instance);
    selector = pin_last(client, std::move(selector));

    std::uint64_t removed = 0;
    std::uint64_t after = 0;
    do {
        sys::Message reply = client.call("Clean", selector, after);
        removed += reply.read<std::uint64_t>();
        after = reply.read<std::uint64_t>();
    } while (after != 0);
    print(invocation.json ? numbers_json({{"removed", removed}}) + '\n'
                          : fmt::format("Removed {}.\n", job_count(removed)));
    return 0;
}

}  // namespace

const Verb clean_verb{
    .name = "clean",
    .usage = "[ID...]",
    .summary = "Erase the successful jobs, or the finished ones that are selected",
    .examples =
        "  cgjob clean\n"
        "  cgjob clean --result cancelled",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = clean_flags,
    .run = clean_jobs,
};

}  // namespace cgjob::cli
