#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace cgjob::test {

using namespace std::chrono_literals;
using Duration = std::chrono::milliseconds;

bool emulated();
// How long anything may take before it counts as stuck. Longer in the emulated machine.
Duration patience();

// Whether the condition comes true within the limit.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Duration limit = patience());

// As eventually, for a step that a test cannot go on without: throws, naming what it waited for.
void await(const std::string& what, const std::function<bool()>& condition, Duration limit = patience());

class Stopwatch {
public:
    Duration elapsed() const {
        return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began_);
    }
    double seconds() const { return std::chrono::duration<double>(elapsed()).count(); }

private:
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace cgjob::test
