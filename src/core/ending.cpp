#include "cgjob/core/ending.hpp"

namespace cgjob {
namespace {

Verdict judge_processes(const Ending& ending) {
    if (!ending.spawn_failure.empty()) return {Result::spawn_failed, ending.spawn_failure};
    if (ending.out_of_memory) return {Result::oom, "the kernel killed a process for memory"};
    switch (ending.cause) {
        case StopCause::cancel:
            return {Result::cancelled, ""};
        case StopCause::timeout:
            return {Result::timeout, ending.cluster_note};
        case StopCause::runner_stop:
            return {Result::interrupted, "the runner was stopped"};
        case StopCause::keeper_lost:
            return {Result::interrupted, "the machine went down or the keeper was lost"};
        case StopCause::cluster:
            return {Result::interrupted, ending.cluster_note};
        case StopCause::none:
        case StopCause::leftovers:
            break;
    }
    if (ending.cause > StopCause::cluster) return {Result::interrupted, "a newer keeper stopped it"};
    if (ending.signal) return {Result::signal, ""};
    if (!ending.exit_code) return {Result::interrupted, "its exit status is unknown"};
    if (*ending.exit_code != 0) return {Result::failure, ""};
    if (ending.cause == StopCause::leftovers && !ending.leftovers_expected) {
        return {Result::leftovers,
                "processes that it left behind had to be stopped; --leftovers kill or wait allows them"};
    }
    return {Result::success, ""};
}

}  // namespace

Verdict judge(const Ending& ending) {
    Verdict verdict = judge_processes(ending);
    if (!ending.output_failure.empty()) {
        if (verdict.result == Result::success) verdict.result = Result::interrupted;
        verdict.detail += fmt::format("{}its output is not whole: {}", verdict.detail.empty() ? "" : "; ",
                                      ending.output_failure);
    }
    return verdict;
}

int exit_status(Result result, std::optional<int> exit_code, std::optional<int> signal) {
    switch (result) {
        case Result::success:
            return 0;
        case Result::failure:
        case Result::spawn_failed:
            return exit_code.value_or(1);
        case Result::signal:
            return 128 + signal.value_or(0);
        case Result::timeout:
            return 124;
        case Result::oom:
            return 137;
        case Result::cancelled:
        case Result::interrupted:
            return 143;
        case Result::leftovers:
        case Result::dependency_failed:
            break;
    }
    return 1;
}

}  // namespace cgjob
