#include "system/support/waiting.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace cgjob::test {

bool emulated() {
    const char* mode = std::getenv("TESTBED_MODE");
    return mode != nullptr && std::string_view(mode) == "vm";
}

Duration patience() {
    return emulated() ? 120s : 20s;
}

bool eventually(const std::function<bool()>& condition, Duration limit) {
    const Stopwatch stopwatch;
    for (Duration pause = 1ms; !condition(); pause = std::min(2 * pause, 32ms)) {
        if (stopwatch.elapsed() > limit) return false;
        std::this_thread::sleep_for(pause);
    }
    return true;
}

void await(const std::string& what, const std::function<bool()>& condition, Duration limit) {
    if (!eventually(condition, limit)) throw std::runtime_error("gave up waiting for " + what);
}

}  // namespace cgjob::test
