#pragma once

#include <string>
#include <vector>

#include "cgjob/core/job_record.hpp"
#include "cgjob/core/queue_load.hpp"
#include "cgjob/sys/bus_message.hpp"

// What the runner reports, as it travels on the bus.
namespace cgjob::api {

struct JobProperty {
    std::string name;
    std::string signature;
};

// The job object's properties: a record's fields, in CamelCase.
std::vector<JobProperty> job_properties();
void write_job_property(sys::Message& message, const JobRecord& job, std::string_view name);

}  // namespace cgjob::api

namespace cgjob::sys {

template <>
struct Codec<JobId> {
    static std::string signature() { return "t"; }
    static void write(Message& message, JobId id) { message.write(id.value); }
    static JobId read(Message& message) { return {message.read<std::uint64_t>()}; }
};

template <>
struct Codec<IdRange> {
    static std::string signature() { return "(tt)"; }
    static void write(Message& message, IdRange range) { message.write(std::tuple(range.first, range.last)); }
    static IdRange read(Message& message) {
        const auto [first, last] = message.read<std::tuple<JobId, JobId>>();
        return {first, last};
    }
};

template <>
struct Codec<JobRecord> {
    static std::string signature() { return "a{sv}"; }
    static void write(Message& message, const JobRecord& job);
    static JobRecord read(Message& message);
};

template <>
struct Codec<JobEvent> {
    static std::string signature() { return "(tttussss)"; }
    static void write(Message& message, const JobEvent& event);
    static JobEvent read(Message& message);
};

template <>
struct Codec<QueueLoad> {
    static std::string signature() { return "a{sv}"; }
    static void write(Message& message, const QueueLoad& queue);
    static QueueLoad read(Message& message);
};

}  // namespace cgjob::sys
