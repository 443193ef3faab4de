#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cgjob/core/job_state.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// What began an attempt's stop sequence; the first cause stands. Travels as a number: add at the end.
enum class StopCause : std::uint8_t { none, cancel, timeout, runner_stop, keeper_lost, leftovers, cluster };

// What an attempt's whole tree of processes has used, as far as the kernel tells.
struct Usage {
    std::optional<std::uint64_t> cpu_usec;
    std::optional<std::uint64_t> memory_peak;
    std::optional<std::uint64_t> tasks_peak;
    std::optional<std::uint64_t> io_read_bytes;
    std::optional<std::uint64_t> io_write_bytes;
    // Time in which some of its processes waited.
    std::optional<std::uint64_t> cpu_stall_usec;
    std::optional<std::uint64_t> memory_stall_usec;
    std::optional<std::uint64_t> io_stall_usec;

    bool operator==(const Usage&) const = default;
};

// The facts of how an attempt ended, as whatever ran it saw them.
struct Ending {
    StopCause cause = StopCause::none;
    std::optional<int> exit_code;
    std::optional<int> signal;
    std::string spawn_failure;  // why the program never ran; the exit code is then 126 or 127
    bool out_of_memory = false;
    bool escalated = false;
    std::uint32_t leftovers = 0;
    bool leftovers_expected = false;
    std::optional<WallTime> started_at;
    std::optional<WallTime> signalled_at;
    std::optional<WallTime> exited_at;
    WallTime emptied_at;
    Usage usage;
    std::string output_failure;  // why its output is not whole
    std::string cluster_note;    // what Slurm did to it

    bool operator==(const Ending&) const = default;
};

struct Verdict {
    Result result;
    std::string detail;
};

Verdict judge(const Ending& ending);

// What `run` and `wait` exit with.
int exit_status(Result result, std::optional<int> exit_code, std::optional<int> signal);

}  // namespace cgjob
