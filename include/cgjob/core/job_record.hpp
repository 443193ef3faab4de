#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/ending.hpp"
#include "cgjob/core/ids.hpp"
#include "cgjob/core/job_state.hpp"
#include "cgjob/core/time.hpp"

namespace cgjob {

// Bytes that a job gets exactly, which need not be UTF-8.
struct ExactPath {
    std::string bytes;
};

struct ExactWords {
    std::vector<std::string> words;
};

struct SignalNumber {
    int value = 0;
};

// All that is reported of a job. From `detail` on, it describes the attempt under way or, for a finished
// job, the last.
struct JobRecord {
    JobId id;
    std::optional<std::string> name;
    std::string queue;
    std::optional<std::uint64_t> batch;
    std::uint32_t uid = 0;  // reported as `user`
    std::string user;
    ExactWords argv;
    ExactPath cwd;
    WallTime submitted_at;
    JobState state = JobState::queued;
    std::optional<Reason> reason;
    std::optional<std::string> waiting_for;  // the reason, in words
    std::int32_t priority = 0;
    std::optional<Result> result;
    std::uint32_t attempt = 0;
    std::optional<std::string> detail;
    std::optional<int> exit_code;
    std::optional<SignalNumber> signal;
    std::optional<std::string> cgroup;
    std::optional<int> pid;
    std::vector<std::string> resources;
    std::optional<std::string> status_text;
    bool ready = false;
    std::optional<WallTime> started_at;
    std::optional<WallTime> signalled_at;
    std::optional<WallTime> exited_at;
    std::optional<WallTime> finished_at;
    bool escalated = false;
    std::optional<std::uint32_t> leftovers;
    Usage usage;
    std::optional<std::string> slurm_id;
    std::optional<std::string> node;
    std::optional<std::string> slurm_reason;  // for waiting
    std::size_t stored_bytes = 0;             // not reported: what reading it took
};

// The one list of a record's public fields, which JSON, bus dictionaries and bus properties all follow.
template <class Record, class Visit>
void for_each_field(Record& job, Visit visit) {
    visit("id", job.id);
    visit("name", job.name);
    visit("queue", job.queue);
    visit("batch", job.batch);
    visit("user", job.user);
    visit("state", job.state);
    visit("reason", job.reason);
    visit("result", job.result);
    visit("detail", job.detail);
    visit("exit_code", job.exit_code);
    visit("signal", job.signal);
    visit("attempt", job.attempt);
    visit("argv", job.argv);
    visit("cwd", job.cwd);
    visit("cgroup", job.cgroup);
    visit("pid", job.pid);
    visit("resources", job.resources);
    visit("status_text", job.status_text);
    visit("submitted_at", job.submitted_at);
    visit("started_at", job.started_at);
    visit("signalled_at", job.signalled_at);
    visit("exited_at", job.exited_at);
    visit("finished_at", job.finished_at);
    visit("escalated", job.escalated);
    visit("leftovers", job.leftovers);
    visit("cpu_usec", job.usage.cpu_usec);
    visit("memory_peak", job.usage.memory_peak);
    visit("tasks_peak", job.usage.tasks_peak);
    visit("io_read_bytes", job.usage.io_read_bytes);
    visit("io_write_bytes", job.usage.io_write_bytes);
    visit("cpu_stall_usec", job.usage.cpu_stall_usec);
    visit("memory_stall_usec", job.usage.memory_stall_usec);
    visit("io_stall_usec", job.usage.io_stall_usec);
    visit("ready", job.ready);
    visit("priority", job.priority);
    visit("waiting_for", job.waiting_for);
    visit("slurm_id", job.slurm_id);
    visit("node", job.node);
    visit("slurm_reason", job.slurm_reason);
}

// Counts of jobs by the name of their state, and of finished jobs by the name of their result too.
using Totals = std::map<std::string, std::uint64_t, std::less<>>;

struct JobEvent {
    std::uint64_t number = 0;
    WallTime time;
    JobId job;
    std::uint32_t attempt = 0;
    EventKind kind{};
    JobState state{};  // after the event
    std::optional<Result> result;
    std::string text;
};

}  // namespace cgjob
