#pragma once

#include <cstdint>
#include <optional>

#include "cgjob/cli/frame_reader.hpp"
#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// Passes on one job's output as it grows, from one attempt into the next.
class OutputFollower {
public:
    // Begins with this attempt, or with the first if its number is 0.
    OutputFollower(Client& client, AttemptId from, OutputSink sink);

    // What the attempt has written so far, or only its last lines.
    void replay(std::optional<std::uint64_t> last_lines);
    // `progress` is that of a watcher of this job alone.
    void advance(const Progress& progress);

private:
    void open();
    void read_on(bool to_the_end);

    Client& client_;
    AttemptId attempt_;
    std::uint32_t latest_attempt_;
    OutputSink sink_;
    sys::Fd file_;
    FrameReader reader_;
};

}  // namespace cgjob::cli
