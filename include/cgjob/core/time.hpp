#pragma once

#include <chrono>
#include <optional>

namespace cgjob {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;
// Deadlines use this clock, so that setting the date moves none of them.
using MonoTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

struct Now {
    MonoTime mono;
    WallTime wall;
};

// Of two deadlines, where none means never.
template <class Time>
std::optional<Time> earliest(std::optional<Time> one, std::optional<Time> other) {
    return !one || (other && *other < *one) ? other : one;
}

}  // namespace cgjob
