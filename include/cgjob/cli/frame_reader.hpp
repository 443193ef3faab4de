#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "cgjob/core/output_format.hpp"

namespace cgjob::cli {

using OutputSink = std::function<void(Stream, std::string_view)>;

// A position in a job's output. It holds no file, as the output can move from one to another.
class FrameReader {
public:
    // Passes on all that the file holds now, in constant memory.
    void read_on(int fd, const OutputSink& sink);
    // Moves ahead so that only the last lines of what the file holds now are passed on.
    void keep_last_lines(int fd, std::uint64_t count);

private:
    // Whether it got any further.
    bool read_block(int fd, std::uint64_t end, const OutputSink& sink);
    void pass(Stream stream, std::string_view bytes, const OutputSink& sink);

    std::uint64_t offset_ = 0;
    FrameHeader unread_{Stream::out, 0};  // the rest of the frame that the offset is in
    std::uint64_t lines_to_skip_ = 0;
};

}  // namespace cgjob::cli
