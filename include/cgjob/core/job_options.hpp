#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/calendar.hpp"
#include "cgjob/core/ids.hpp"
#include "cgjob/core/limits.hpp"
#include "cgjob/core/names.hpp"
#include "cgjob/core/option_table.hpp"
#include "cgjob/core/resources.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// What becomes of processes that outlive the main one.
enum class LeftoverPolicy : std::uint8_t { fail, kill, wait };

template <>
struct Names<LeftoverPolicy> {
    static constexpr std::array all = std::to_array<std::string_view>({"fail", "kill", "wait"});
};

// The jobs that `after-ok` or `after-end` names.
struct JobReferences {
    std::vector<IdRange> ids;
    bool last = false;
    std::vector<std::uint64_t> batches;
    std::vector<std::string> names;  // "name:NAME", of another job of the same graph
};

inline constexpr const char* on_cluster_option = "on-cluster";
inline constexpr std::uint32_t endless_retries = UINT32_MAX;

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

    Limits limits;
    bool scope = false;
    bool sd_notify = false;
    std::optional<std::uint64_t> log_max;

    std::int32_t priority = 0;
    JobReferences after_ok;
    JobReferences after_end;
    std::optional<CalendarTime> at;
    std::optional<Duration> delay;
    bool hold = false;
    std::uint32_t retries = 0;
    Duration backoff{};
    Demand resources;
    std::string key;
    std::string singleton;

    // For the jobs of a batch together; 0 is none.
    std::uint32_t batch_slots = 0;
    std::uint32_t halt_after = 0;

    // The runner sets it from the queue, so that a job never runs elsewhere than it was accepted for.
    bool on_cluster = false;
};

OptionTable<JobOptions> job_options();

// The resources and the memory that it takes of this machine.
Demand demand_of(const JobOptions& options);

// Refuses a command that no exec could take.
Expected<> check_command(std::span<const std::string> argv);

}  // namespace cgjob
