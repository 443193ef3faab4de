#include "cgjob/core/task_room.hpp"

#include <algorithm>
#include <numeric>

namespace cgjob {
namespace {

// The most that pids.max takes.
constexpr std::uint64_t kernel_task_ceiling = 4 << 20;

std::uint64_t less_or_zero(std::uint64_t number, std::uint64_t taken) {
    return number - std::min(number, taken);
}

}  // namespace

std::uint64_t task_reserve(std::uint64_t most) {
    return std::min(most / 2, std::max<std::uint64_t>(64, most / 16));
}

std::uint64_t task_room(std::span<const TaskBound> bounds, std::uint64_t held) {
    std::uint64_t room = kernel_task_ceiling;
    for (const auto [most, in_use] : bounds) {
        const std::uint64_t left = less_or_zero(most, less_or_zero(in_use, held) + task_reserve(most));
        // A container sees the whole machine's count of tasks, which must not stop its queue.
        room = std::min(room, std::max(left, most / 8));
    }
    return room;
}

std::vector<std::uint64_t> divide_task_room(std::uint64_t room, std::span<const std::uint64_t> held) {
    const std::uint64_t free = less_or_zero(room, std::reduce(held.begin(), held.end()));
    const std::uint64_t scopes = held.size() - 1;
    const std::uint64_t each_scope = scopes == 0 ? 0 : free / 2 / scopes;
    std::vector<std::uint64_t> shares{held.front() + free - each_scope * scopes};
    for (const std::uint64_t own : held.subspan(1)) shares.push_back(own + each_scope);
    return shares;
}

}  // namespace cgjob
