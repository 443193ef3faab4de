#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/ids.hpp"
#include "cgjob/core/job_options.hpp"

// What the settings and the store know of running jobs on a Slurm cluster.
namespace cgjob {

enum class ExecutorKind : std::uint8_t { local, slurm };

template <>
struct Names<ExecutorKind> {
    static constexpr std::array all = std::to_array<std::string_view>({"local", "slurm"});
};

struct ClusterSettings {
    std::string partition;
    std::string account;
    std::string spool;  // a full path, or one that begins with "~/"
    std::vector<std::string> sbatch_arguments;
    std::string shim;  // empty for where it is on this machine
    Duration poll_interval{};
};

// The cap on a cluster queue's outstanding jobs, where it has no `slots`.
inline constexpr std::uint32_t default_cluster_slots = 100;
// The one resource that a cluster job can ask for, and gets from Slurm.
inline constexpr std::string_view gpu_resource = "gpu";

Expected<std::string> parse_spool(std::string_view word);
Expected<std::string> parse_shim_path(std::string_view word);
Expected<Duration> parse_poll_interval(std::string_view word);
// One long option, and not one that the promises depend on.
Expected<> add_sbatch_argument(std::vector<std::string>& arguments, std::string_view word);

// Refuses by name an option that a cluster has no equivalent of.
Expected<> check_for_cluster(const JobOptions& options);

// All that the attempts of one job array have in common.
struct ArrayShape {
    std::string spool;
    std::string shim;
    std::vector<std::string> arguments;  // for sbatch
    Duration poll_interval{};

    bool operator==(const ArrayShape&) const = default;
};

// The attempts that one call of sbatch stands for. It is remembered until Slurm and the spool are rid of it.
struct JobArray {
    std::string token;  // its name in Slurm, and that of its folder in the spool
    std::uint32_t uid = 0;
    ArrayShape shape;
    bool single = false;  // goes as a plain job, since a site may allow no arrays
    std::optional<std::uint64_t> slurm_id;
    std::map<std::uint32_t, AttemptId> attempts;  // those that have not ended, by index

    bool operator==(const JobArray&) const = default;
};

// "12_3", or "12" for a single job.
inline std::string slurm_job_id(std::uint64_t array, bool single, std::uint32_t index) {
    return single ? std::to_string(array) : fmt::format("{}_{}", array, index);
}

}  // namespace cgjob
