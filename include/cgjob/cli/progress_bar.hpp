#pragma once

#include <optional>
#include <string>

#include "cgjob/cli/frame_reader.hpp"
#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// A line on stderr, if that is a terminal, that tells how far a batch has come. The jobs' output passes
// through here, so that the two never share a line.
class ProgressBar {
public:
    ProgressBar(std::uint64_t batch, const Watcher& watcher, OutputSink sink);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void pass(Stream stream, std::string_view bytes);
    // Returns when to draw again if nothing happens meanwhile.
    std::optional<MonoTime> draw();

private:
    // Where stdout leads. The other end of a pipe may print to the same terminal.
    enum class Destination { terminal, pipe, elsewhere };

    static Destination find_destination();
    [[nodiscard]] std::string line(std::size_t columns, MonoTime now) const;

    std::uint64_t batch_;
    const Watcher& watcher_;
    OutputSink sink_;
    bool enabled_;
    Destination destination_;
    std::uint64_t unfinished_at_first_;
    MonoTime began_;
    MonoTime quiet_until_;
    bool drawn_ = false;
    bool line_open_ = false;  // a job's output stands on the cursor's line
};

}  // namespace cgjob::cli
