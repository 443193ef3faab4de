#pragma once

#include <optional>
#include <vector>

#include "cgjob/cli/console.hpp"
#include "cgjob/top/scene.hpp"

// How a scene is laid out on a screen of any size. No terminal is involved.
namespace cgjob::top {

struct Picture {
    std::vector<cli::Line> lines;  // as many as the screen has, and none wider
    std::optional<std::size_t> highlighted;
};

// How many jobs there is room for; at least one.
std::size_t room_for_jobs(const Scene& scene, cli::TerminalSize size);

Picture compose(const Scene& scene, cli::TerminalSize size, WallTime now);

// The queues and resources side by side, in at most `size.lines` lines.
std::vector<cli::Line> load_lines(const Snapshot& snapshot, cli::TerminalSize size);

// The running, the waiting and the finished jobs, each under headings of their own.
Picture job_tables(const Scene& scene, std::size_t columns, WallTime now);

// The last lines of a job's output, harmless. Colours are dropped, and a line that was overwritten after a
// carriage return reads as it did last.
std::vector<std::string> output_lines(std::string_view output, std::size_t count);

}  // namespace cgjob::top
