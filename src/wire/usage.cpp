#include "cgjob/wire/usage.hpp"

#include <charconv>

#include "cgjob/sys/clock.hpp"

namespace cgjob::wire {
namespace {

// Of the numbers that follow `label`.
std::uint64_t sum_of_fields(std::string_view text, std::string_view label) {
    std::uint64_t sum = 0;
    for (auto at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
        std::uint64_t number = 0;
        std::from_chars(text.begin() + at + label.size(), text.end(), number);
        sum += number;
    }
    return sum;
}

// The first line is "some", and the second "full".
std::optional<std::uint64_t> stall_time(const sys::Cgroup& cgroup, const std::string& file) {
    const auto text = cgroup.read_short(file);
    if (!text) return std::nullopt;
    return sum_of_fields(std::string_view(*text).substr(0, text->find('\n')), " total=");
}

}  // namespace

Gauges Gauges::of(const sys::Cgroup& cgroup) {
    const Usage usage = read_usage(cgroup);
    return {usage.memory_peak.has_value(), usage.tasks_peak.has_value(), usage.io_read_bytes.has_value(),
            usage.cpu_stall_usec.has_value()};
}

Usage read_usage(const sys::Cgroup& cgroup, Gauges gauges, Duration age) {
    Usage usage{.cpu_usec = cgroup.read_number("cpu.stat", "usage_usec")};
    if (gauges.memory_peak) usage.memory_peak = cgroup.read_number("memory.peak");
    if (gauges.tasks_peak) usage.tasks_peak = cgroup.read_number("pids.peak");
    if (const auto devices = gauges.io ? cgroup.read("io.stat") : std::nullopt) {
        usage.io_read_bytes = sum_of_fields(*devices, " rbytes=");
        usage.io_write_bytes = sum_of_fields(*devices, " wbytes=");
    }
    if (gauges.pressure && age < sys::kernel_tick()) {
        // The kernel weighs stalls by whole ticks, so it would say the same, at the cost of three files.
        usage.cpu_stall_usec = usage.memory_stall_usec = usage.io_stall_usec = 0;
    } else if (gauges.pressure) {
        usage.cpu_stall_usec = stall_time(cgroup, "cpu.pressure");
        usage.memory_stall_usec = stall_time(cgroup, "memory.pressure");
        usage.io_stall_usec = stall_time(cgroup, "io.pressure");
    }
    return usage;
}

}  // namespace cgjob::wire
