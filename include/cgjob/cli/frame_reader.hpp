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
    // Passes on all that the file holds now, in constant memory. A gap is a line on stderr.
    void read_on(int fd, const OutputSink& sink);
    // Moves ahead so that only the last lines of what the file holds now are passed on.
    void keep_last_lines(int fd, std::uint64_t count);
    // Makes it look for its position from the start of another file.
    void change_file();

private:
    // Whether it got any further.
    bool read_block(int fd, std::uint64_t end, const OutputSink& sink);
    void mark_gap(std::uint64_t size, const OutputSink& sink);
    void pass(Stream stream, std::string_view bytes, const OutputSink& sink);

    std::uint64_t offset_ = 0;
    FrameWalker walker_;
    std::uint64_t position_ = 0;  // all before it is dealt with
    bool line_open_ = false;
    std::uint64_t lines_to_skip_ = 0;
};

}  // namespace cgjob::cli
