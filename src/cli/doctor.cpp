#include <nlohmann/json.hpp>

#include "cgjob/cli/checks.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

using Checkup = std::vector<std::pair<const char*, Finding>>;

// One check that goes wrong must not hide the others.
template <class Check>
Finding finding_of(Check check) {
    try {
        return check();
    } catch (const Failure& failure) {
        return {Verdict::fault, failure.what()};
    } catch (const DeadlinePassed&) {
        return {Verdict::fault, "the runner has ceased to answer"};
    }
}

bool is_sound(const Finding& finding) {
    return finding.verdict == Verdict::ok || finding.verdict == Verdict::warning;
}

// In the order in which faults are to be mended.
Checkup examine(sys::Instance instance) {
    const auto check = [&](bool possible, auto function, auto&... more) {
        return possible ? finding_of([&] { return function(instance, more...); }) : Finding{};
    };
    const Finding kernel = check_kernel();
    const Finding cgroup = check(true, check_cgroup);
    const Finding bus = check(true, check_bus);
    const Finding folder = check(true, check_state_folder);
    std::optional<std::string> status;
    const Finding runner = check(is_sound(kernel) && is_sound(cgroup) && is_sound(bus), check_runner, status);
    const Finding disk = is_sound(runner) ? check(true, check_room, folder) : folder;
    const bool takes_jobs = is_sound(runner) && is_sound(disk);
    return {{"kernel", kernel},
            {"cgroup v2", cgroup},
            {"bus", bus},
            {"lingering", check(true, check_lingering)},
            {"config", check(true, check_config, status)},
            {"disk", disk},
            {"runner", runner},
            {"controllers", check(takes_jobs, check_controllers)},
            {"trial job", check(takes_jobs, check_trial_job)}};
}

void print_checkup(const Checkup& checkup) {
    const std::map<Verdict, Tone> tones = {{Verdict::ok, Tone::good},
                                           {Verdict::warning, Tone::wary},
                                           {Verdict::fault, Tone::bad},
                                           {Verdict::skipped, Tone::faint}};
    for (const auto& [name, finding] : checkup) {
        print_labelled({{fmt::format("{:<9}", name_of(finding.verdict)), tones.at(finding.verdict)},
                        {fmt::format("{:<13}", name)}},
                       {sys::printable(finding.text)}, Flow::prose);
        if (!finding.cure.empty())
            print_labelled({{fmt::format("{:>22}", "run: ")}}, {sys::printable(finding.cure), Tone::strong},
                           Flow::verbatim);
    }
}

std::string checkup_json(const Checkup& checkup) {
    using nlohmann::ordered_json;
    ordered_json array;
    for (const auto& [name, finding] : checkup) {
        array.push_back(
            {{"check", name},
             {"verdict", name_of(finding.verdict)},
             {"text", sys::valid_utf8(finding.text)},
             {"cure", finding.cure.empty() ? ordered_json() : ordered_json(sys::valid_utf8(finding.cure))}});
    }
    return array.dump(-1, ' ', true) + '\n';
}

int run_doctor(const Invocation& invocation) {
    const Checkup checkup = examine(invocation.instance);
    if (invocation.json) {
        print(checkup_json(checkup));
    } else {
        print_checkup(checkup);
    }
    return std::ranges::any_of(checkup,
                               [](const auto& entry) { return entry.second.verdict == Verdict::fault; })
               ? 1
               : 0;
}

}  // namespace

const Verb doctor_verb{
    .name = "doctor",
    .summary = "Check the machine and the runner, and say how to mend each fault",
    .examples =
        "  cgjob doctor\n"
        "  cgjob doctor --system --json",
    .run = run_doctor,
};

}  // namespace cgjob::cli
