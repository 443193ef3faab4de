#pragma once

#include <span>
#include <string>
#include <vector>

#include "cgjob/core/cluster.hpp"
#include "cgjob/slurm/protocol.hpp"

// How Slurm's clients are called, and what their words mean.
namespace cgjob::slurm {

// What the queue and the job ask of Slurm.
std::vector<std::string> sbatch_arguments(const ClusterSettings& queue, const JobOptions& job);

// Submits the array's attempts held.
request::Run submit_command(const JobArray& array);
request::Run release_command(std::uint64_t slurm_id);
request::Run cancel_command(std::span<const std::string> jobs);
// Has these jobs' shims read their orders.
request::Run ring_command(std::span<const std::string> jobs);
request::Run list_command(std::span<const std::string> tokens);

std::optional<std::uint64_t> parse_submitted(std::string_view output);

// A line of squeue's.
struct Row {
    std::uint64_t array = 0;
    std::optional<std::uint32_t> index;
    std::string state;
    std::string node;
    std::string token;
    std::string reason;

    [[nodiscard]] std::string job_id() const { return slurm_job_id(array, !index, index.value_or(0)); }
    [[nodiscard]] bool is_pending() const { return state == "PENDING"; }
    [[nodiscard]] bool is_held() const { return is_pending() && reason == "JobHeldUser"; }
    // None of its processes is left. A state that is not known here counts as alive.
    [[nodiscard]] bool is_over() const;
};

// None if a line is not as asked for: a job that is missing from the list counts as gone.
std::optional<std::vector<Row>> parse_listing(std::string_view output);

enum class Refusal {
    passing,       // the controller is away or busy, and may even have done it
    array_size,    // a smaller array may be taken
    submit_limit,  // the same, or this one once the user has fewer jobs
    lasting,
};

Refusal classify_refusal(const Answer& answer);

}  // namespace cgjob::slurm
