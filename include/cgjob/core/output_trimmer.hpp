#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cgjob/core/output_format.hpp"

namespace cgjob {

// Rewrites frames so that they hold the first and the last half of `limit` bytes, with a gap between.
// They may have been trimmed to the same limit before.
class OutputTrimmer {
public:
    // `total` is the position at which the frames end.
    OutputTrimmer(std::uint64_t limit, std::uint64_t total);

    // Adds what it keeps to `kept`. Takes blocks as FrameWalker does, and returns the same.
    std::size_t take(std::string_view block, std::string& kept);

private:
    FrameWalker walker_;
    std::uint64_t head_end_;
    std::uint64_t tail_start_;
};

std::string trim_output(std::string_view frames, std::uint64_t limit);

}  // namespace cgjob
