#pragma once

#include <optional>
#include <string>

#include "cgjob/cli/client.hpp"
#include "cgjob/core/names.hpp"

// What `cgjob doctor` looks into.
namespace cgjob::cli {

// With a `warning` jobs run, but not all that is promised holds.
enum class Verdict { ok, warning, fault, skipped };

struct Finding {
    Verdict verdict = Verdict::skipped;
    std::string text = "not checked, for a fault above";
    std::string cure;  // a shell command
};

// These need no runner.
Finding check_kernel();
Finding check_cgroup(sys::Instance instance);
Finding check_bus(sys::Instance instance);
Finding check_lingering(sys::Instance instance);
Finding check_state_folder(sys::Instance instance);
// `status` is the runner's, if it answers.
Finding check_config(sys::Instance instance, const std::optional<std::string>& status);

// Starts a user or standalone runner, as a submission would. Sets `status` if it answers.
Finding check_runner(sys::Instance instance, std::optional<std::string>& status);
// These ask a runner that has answered.
Finding check_controllers(sys::Instance instance);
Finding check_room(sys::Instance instance, const Finding& state_folder);
Finding check_trial_job(sys::Instance instance);

}  // namespace cgjob::cli

template <>
struct cgjob::Names<cgjob::cli::Verdict> {
    static constexpr std::array all = std::to_array<std::string_view>({"ok", "warning", "fault", "skipped"});
};
