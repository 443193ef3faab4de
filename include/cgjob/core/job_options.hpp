#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/names.hpp"
#include "cgjob/core/option_table.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// What becomes of processes that outlive the main one.
enum class LeftoverPolicy : std::uint8_t { fail, kill, wait };

template <>
struct Names<LeftoverPolicy> {
    static constexpr std::array all = std::to_array<std::string_view>({"fail", "kill", "wait"});
};

struct JobOptions {
    std::string name;
    std::string queue;
    bool shell = false;
    std::string cwd;
    std::uint32_t umask = 0;
    std::vector<std::string> environment;  // the submitter's
    std::vector<std::string> env;          // set on top of it
    bool clean_env = false;
    std::string stdin_path;
    std::optional<Duration> timeout;
    Duration grace{};
    int stop_signal = 0;
    LeftoverPolicy leftovers{};
    bool rerunnable = false;
    bool rm = false;
};

OptionTable<JobOptions> job_options();

// Refuses a command that no exec could take.
Expected<> check_command(std::span<const std::string> argv);

}  // namespace cgjob
