#include "cgjob/cli/frame_reader.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "cgjob/sys/fd.hpp"

namespace cgjob::cli {
namespace {

std::uint64_t output_size(int fd) {
    struct stat status {};
    sys::check(fstat(fd, &status), "examine a job's output");
    return status.st_size;
}

}  // namespace

void FrameReader::pass(Stream stream, std::string_view bytes, const OutputSink& sink) {
    for (; lines_to_skip_ > 0; --lines_to_skip_) {
        const auto newline = bytes.find('\n');
        if (newline == std::string_view::npos) return;
        bytes.remove_prefix(newline + 1);
    }
    if (!bytes.empty()) sink(stream, bytes);
}

bool FrameReader::read_block(int fd, std::uint64_t end, const OutputSink& sink) {
    if (offset_ >= end) return false;
    static std::array<char, 256 << 10> block;
    const std::size_t wanted = std::min<std::uint64_t>(block.size(), end - offset_);
    const std::size_t size =
        sys::check(pread(fd, block.data(), wanted, static_cast<off_t>(offset_)), "read a job's output");

    // Neighbouring payloads of one stream are joined at the front of the block, to be written at once.
    Stream joined_stream = Stream::out;
    std::size_t joined = 0;
    const auto flush = [&] { pass(joined_stream, {block.data(), std::exchange(joined, 0)}, sink); };
    const std::size_t used = walker_.walk({block.data(), size},
                                          [&](Stream stream, std::uint64_t position, std::string_view bytes) {
                                              if (position + bytes.size() <= position_) return;
                                              if (stream != joined_stream || position > position_) flush();
                                              if (position > position_) {
                                                  mark_gap(position - position_, sink);
                                                  position_ = position;
                                              }
                                              bytes.remove_prefix(position_ - position);
                                              joined_stream = stream;
                                              line_open_ = !bytes.ends_with('\n');
                                              std::memmove(block.data() + joined, bytes.data(), bytes.size());
                                              joined += bytes.size();
                                              position_ += bytes.size();
                                          });
    flush();
    offset_ += used;
    return used > 0;
}

void FrameReader::mark_gap(std::uint64_t size, const OutputSink& sink) {
    pass(Stream::err,
         fmt::format("{}[cgjob: {} bytes left out by --log-max]\n", line_open_ ? "\n" : "", size), sink);
}

void FrameReader::change_file() {
    offset_ = 0;
    walker_ = {};
}

void FrameReader::read_on(int fd, const OutputSink& sink) {
    const std::uint64_t end = output_size(fd);
    while (read_block(fd, end, sink)) {
    }
}

// Frames cannot be read backwards, so the lines are counted from the start.
void FrameReader::keep_last_lines(int fd, std::uint64_t count) {
    struct Mark {
        FrameReader reader;
        std::uint64_t newlines_before;
    };
    std::deque<Mark> marks{{*this, 0}};
    std::uint64_t newlines = 0;
    bool line_open = false;
    const OutputSink tally = [&](Stream, std::string_view bytes) {
        newlines += std::ranges::count(bytes, '\n');
        line_open = !bytes.ends_with('\n');
    };
    const std::uint64_t end = output_size(fd);
    while (read_block(fd, end, tally)) {
        marks.push_back({*this, newlines});
        while (marks.size() > 1 && newlines - marks[1].newlines_before > count) marks.pop_front();
    }
    if (count == 0) return;
    const std::uint64_t lines = newlines + (line_open ? 1 : 0) - marks.front().newlines_before;
    *this = marks.front().reader;
    lines_to_skip_ = lines - std::min(lines, count);
}

}  // namespace cgjob::cli
