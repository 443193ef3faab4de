#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>

#include "cgjob/core/error.hpp"

// What one request may bring. Each is above what real work needs, and bounds the memory and the time that the
// request can take.
namespace cgjob::capacity {

// Linux refuses more than 6 MiB of arguments and variables, whatever the stack limit.
inline constexpr std::uint64_t command_bytes = 6 << 20;
inline constexpr std::uint64_t option_bytes = 6 << 20;
// Linux counts eight more bytes for each, and so does the bus, where a record must fit one message.
inline constexpr std::uint64_t words = 1'000'000;
inline constexpr std::uint64_t label_bytes = 4096;
inline constexpr std::uint64_t path_bytes = 4096;
inline constexpr std::uint64_t resources_a_job = 100;

inline constexpr std::uint64_t batch_jobs = 10'000'000;
inline constexpr std::uint64_t batch_input_bytes = 256 << 20;
inline constexpr std::uint64_t batch_command_bytes = std::uint64_t{2} << 30;
inline constexpr std::uint64_t graph_jobs = 100'000;
// Its jobs times the options that they share.
inline constexpr std::uint64_t graph_option_bytes = 512 << 20;

inline constexpr std::uint64_t queues = 1000;
inline constexpr std::uint64_t watchers_a_user = 4096;
inline constexpr std::uint64_t passed_inputs_a_user = 1000;
inline constexpr std::uint64_t file_bytes = 16 << 20;

// `what` is a plural, such as "jobs in a batch".
inline Expected<> check(std::uint64_t amount, std::uint64_t most, std::string_view what) {
    if (amount <= most) return {};
    return refusal(Errc::limit_exceeded, "the limit is {} {}", most, what);
}

}  // namespace cgjob::capacity
