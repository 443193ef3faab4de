#pragma once

#include <ctime>

#include "cgjob/core/time.hpp"

namespace cgjob::sys {

inline MonoTime mono_now() {
    return std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now());
}

inline WallTime wall_now() {
    return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

inline Now now() {
    return {mono_now(), wall_now()};
}

inline Duration kernel_tick() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return Duration(tick.tv_nsec / 1000);
}

}  // namespace cgjob::sys
