#include "cgjob/core/output_trimmer.hpp"

#include <optional>

namespace cgjob {

OutputTrimmer::OutputTrimmer(std::uint64_t limit, std::uint64_t total)
    : head_end_(limit / 2), tail_start_(head_end_ + total - std::min(total, limit)) {}

std::size_t OutputTrimmer::take(std::string_view block, std::string& kept) {
    // Neighbours of one stream share a frame, or the headers of short writes would outweigh the limit.
    std::optional<std::size_t> open_frame;
    const auto keep = [&](Stream stream, std::string_view bytes) {
        if (bytes.empty()) return;
        if (!open_frame || read_frame_header(&kept[*open_frame]).stream != stream ||
            kept.size() - *open_frame + bytes.size() > largest_frame_payload) {
            open_frame = kept.size();
            kept.append(frame_header_size, '\0');
        }
        kept += bytes;
        write_frame_header(&kept[*open_frame], {stream, kept.size() - *open_frame - frame_header_size});
    };
    return walker_.walk(block, [&](Stream stream, std::uint64_t position, std::string_view bytes) {
        if (position < head_end_) keep(stream, bytes.substr(0, head_end_ - position));
        if (position + bytes.size() <= tail_start_) return;
        if (position <= tail_start_ && tail_start_ > head_end_) {
            kept += gap_frame(tail_start_ - head_end_);
            open_frame.reset();
        }
        keep(stream, bytes.substr(tail_start_ - std::min(tail_start_, position)));
    });
}

std::string trim_output(std::string_view frames, std::uint64_t limit) {
    FrameWalker whole;
    whole.walk(frames, [](Stream, std::uint64_t, std::string_view) {});
    std::string kept;
    OutputTrimmer(limit, whole.position()).take(frames, kept);
    return kept;
}

}  // namespace cgjob
