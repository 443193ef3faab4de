#pragma once

#include <string>
#include <vector>

#include "cgjob/core/ids.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/supervision.hpp"

namespace cgjob {

// Whom a job runs as, where that is not the keeper's user.
struct Identity {
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::vector<std::uint32_t> groups;
    bool known = false;  // if not, the job must not run
};

// All that it takes to run one attempt.
struct Launch {
    AttemptId id;
    std::string argv;         // packed
    std::string environment;  // packed
    std::string cwd;
    std::uint32_t umask = 0;
    std::string stdin_path;     // empty for /dev/null
    bool stdin_passed = false;  // the submitter handed over its own
    int stop_signal = 0;
    Supervision::Policy policy;
    Limits limits;
    bool scope = false;
    bool sd_notify = false;
    std::optional<std::uint64_t> log_max;
    std::optional<Identity> identity;
    std::string queue;
};

// The account that a job runs under.
struct Login {
    std::string user;
    std::string home;
    std::string shell;
};

inline constexpr std::string_view basic_path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

// Fills in what a submitter left out, so that the stored options say all.
void complete_options(OptionTexts& texts, const Login& login);

// The job's variables, packed, less those that differ between attempts.
std::string job_environment(const JobOptions& options);

// With these "NAME=value" in place of any of the same names.
std::string with_variables(const std::string& environment, std::span<const std::string> variables);

// `environment` is the options' job_environment, which a whole batch shares.
Launch plan_launch(AttemptId id, std::string argv, const JobOptions& options, std::string environment);

}  // namespace cgjob
