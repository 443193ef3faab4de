#pragma once

#include <exception>
#include <utility>

// An exception must not unwind through libsystemd. A callback's is parked, and thrown again once the
// library has returned.
namespace cgjob::sys {

inline std::exception_ptr& parked_exception() {
    static thread_local std::exception_ptr parked;
    return parked;
}

template <class Callback>
int behind_barrier(Callback callback) noexcept {
    try {
        callback();
    } catch (...) {
        if (!parked_exception()) parked_exception() = std::current_exception();
    }
    return 0;
}

inline void rethrow_parked() {
    if (parked_exception()) std::rethrow_exception(std::exchange(parked_exception(), nullptr));
}

}  // namespace cgjob::sys
