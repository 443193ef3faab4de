#include "cgjob/core/launch.hpp"

#include <algorithm>
#include <set>

#include "cgjob/core/packed.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

std::string_view variable_name(std::string_view variable) {
    return variable.substr(0, variable.find('='));
}

// These speak of the submitter's own service manager.
bool is_withheld(std::string_view variable) {
    return variable.starts_with("NOTIFY_SOCKET=") || variable.starts_with("LISTEN_");
}

}  // namespace

void complete_options(OptionTexts& texts, const Login& login) {
    std::string& cwd = texts.try_emplace("cwd", 1, login.home).first->second.at(0);
    if (!cwd.starts_with('/')) cwd = fmt::format("{}/{}", login.home, cwd);

    const auto clean = texts.find("clean-env");
    if (clean != texts.end() && parse_flag(clean->second.at(0)).value_or(false)) texts.erase("environment");
    texts.try_emplace("environment", std::vector{"HOME=" + login.home, "LOGNAME=" + login.user,
                                                 "PATH=" + std::string(basic_path), "SHELL=" + login.shell,
                                                 "USER=" + login.user});
}

std::string job_environment(const JobOptions& options) {
    std::set<std::string_view> taken = {"CGJOB_ID", "CGJOB_ATTEMPT"};
    std::vector<std::string> added;
    std::copy_if(options.env.rbegin(), options.env.rend(), std::back_inserter(added),
                 [&](const std::string& variable) { return taken.insert(variable_name(variable)).second; });
    std::vector<std::string> variables;
    for (const auto& variable : options.environment) {
        if (!is_withheld(variable) && !taken.contains(variable_name(variable))) variables.push_back(variable);
    }
    variables.insert(variables.end(), added.rbegin(), added.rend());
    return pack(variables);
}

std::string with_variables(const std::string& environment, std::span<const std::string> variables) {
    if (variables.empty()) return environment;
    auto kept = unpack(environment);
    for (const auto& variable : variables) {
        std::erase_if(kept, [&](const std::string& earlier) {
            return variable_name(earlier) == variable_name(variable);
        });
    }
    return pack(kept) + pack(variables);
}

Launch plan_launch(AttemptId id, std::string argv, const JobOptions& options, std::string environment) {
    if (options.shell) {
        std::replace(argv.begin(), argv.end() - 1, '\0', ' ');
        argv.insert(0, pack(std::array<std::string, 2>{"/bin/sh", "-c"}));
    }
    environment += fmt::format("CGJOB_ID={}{}CGJOB_ATTEMPT={}{}", id.job, '\0', id.number, '\0');
    return {.id = id,
            .argv = std::move(argv),
            .environment = std::move(environment),
            .cwd = options.cwd,
            .umask = options.umask,
            .stdin_path = options.stdin_path,
            .stop_signal = options.stop_signal,
            .policy = {options.timeout, options.grace, options.leftovers},
            .limits = options.limits,
            .scope = options.scope,
            .sd_notify = options.sd_notify,
            .log_max = options.log_max,
            .queue = options.queue};
}

}  // namespace cgjob
