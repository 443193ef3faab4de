#pragma once

#include <array>
#include <cstdint>

#include "cgjob/core/names.hpp"

namespace cgjob {

// The store keeps Result and EventKind as numbers: add new values at the end.

enum class JobState : std::uint8_t { queued, running, paused, stopping, finished };

template <>
struct Names<JobState> {
    static constexpr std::array all =
        std::to_array<std::string_view>({"queued", "running", "paused", "stopping", "finished"});
};

// Why a job is still queued.
enum class Reason : std::uint8_t {
    slots,
    resources,
    dependency,
    start_time,
    held,
    queue_paused,
    backoff,
    pressure,
    disk
};

template <>
struct Names<Reason> {
    static constexpr std::array all =
        std::to_array<std::string_view>({"slots", "resources", "dependency", "start-time", "held",
                                         "queue-paused", "backoff", "pressure", "disk"});
};

enum class Result : std::uint8_t {
    success,
    failure,
    signal,
    timeout,
    oom,
    cancelled,
    interrupted,
    leftovers,
    spawn_failed,
    dependency_failed,
};

template <>
struct Names<Result> {
    static constexpr std::array all =
        std::to_array<std::string_view>({"success", "failure", "signal", "timeout", "oom", "cancelled",
                                         "interrupted", "leftovers", "spawn-failed", "dependency-failed"});
};

// `queued` is a job's return to the queue after an attempt.
enum class EventKind : std::uint8_t {
    submitted,
    started,
    stopping,
    finished,
    queued,
    removed,
    paused,
    resumed,
    ready,
    status,
    edited
};

template <>
struct Names<EventKind> {
    static constexpr std::array all =
        std::to_array<std::string_view>({"submitted", "started", "stopping", "finished", "queued", "removed",
                                         "paused", "resumed", "ready", "status", "edited"});
};

}  // namespace cgjob
