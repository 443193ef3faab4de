#pragma once

#include "cgjob/core/effects.hpp"
#include "cgjob/core/launch.hpp"
#include "cgjob/wire/archive.hpp"

// The order on the wire of the records that more than one protocol has. Add fields only at the end.
namespace cgjob::wire {

#define WIRE_FIELDS(Type, ...)                                                      \
    template <>                                                                     \
    struct Fields<Type> {                                                           \
        static auto of([[maybe_unused]] auto& it) { return std::tie(__VA_ARGS__); } \
    }

WIRE_FIELDS(JobId, it.value);
WIRE_FIELDS(KeeperId, it.value);
WIRE_FIELDS(AttemptId, it.job, it.number);
WIRE_FIELDS(StopDeadline, it.interrupt_at, it.kill_at);
WIRE_FIELDS(Supervision::Policy, it.timeout, it.grace, it.leftovers);
WIRE_FIELDS(Usage, it.cpu_usec, it.memory_peak, it.tasks_peak, it.io_read_bytes, it.io_write_bytes,
            it.cpu_stall_usec, it.memory_stall_usec, it.io_stall_usec);
WIRE_FIELDS(Limits, it.memory, it.cpu_quota, it.tasks, it.nice);
WIRE_FIELDS(Abilities, it.no_memory, it.no_cpu_quota, it.no_tasks, it.no_scope, it.lowest_nice,
            it.lowest_renice);
WIRE_FIELDS(Ending, it.cause, it.exit_code, it.signal, it.spawn_failure, it.out_of_memory, it.escalated,
            it.leftovers, it.leftovers_expected, it.started_at, it.signalled_at, it.exited_at, it.emptied_at,
            it.usage, it.output_failure, it.cluster_note);
WIRE_FIELDS(Identity, it.uid, it.gid, it.groups, it.known);
WIRE_FIELDS(Launch, it.id, it.argv, it.environment, it.cwd, it.umask, it.stdin_path, it.stdin_passed,
            it.stop_signal, it.policy, it.limits, it.scope, it.sd_notify, it.log_max, it.identity, it.queue);
WIRE_FIELDS(order::Stop, it.id, it.cause, it.without_grace);
WIRE_FIELDS(order::Signal, it.id, it.number, it.main_only);

}  // namespace cgjob::wire
