#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// A job's output is a sequence of frames in arrival order. A frame is a kind byte, the payload's size in
// three bytes, least significant first, and the payload. A last frame that is cut short is still being
// written. A reader skips the kinds that it does not know.
//
// Kinds 1 and 2 carry stdout and stderr. Kind 3 is a gap: its payload is the number of bytes that
// --log-max left out here, in eight bytes, least significant first. Output always follows a gap.
//
// A byte's position is the number of bytes that the job wrote before it, those in gaps included. A file
// only ever grows, but another may replace it in which the same byte is at another offset, or left out. So
// whoever follows output keeps a position, and finds it again in a new file.
namespace cgjob {

enum class Stream : std::uint8_t { out = 1, err = 2 };

inline constexpr std::size_t frame_header_size = 4;
inline constexpr std::size_t largest_frame_payload = (1 << 24) - 1;
inline constexpr char gap_kind = 3;
inline constexpr std::size_t gap_payload_size = 8;

// A finished job's output up to this size is kept with its result, and needs no file.
inline constexpr std::size_t largest_inline_output = 16 << 10;

struct FrameHeader {
    Stream stream;
    std::size_t size;
};

inline void write_little_endian(char* at, std::size_t size, std::uint64_t number) {
    for (std::size_t byte = 0; byte < size; ++byte) at[byte] = static_cast<char>(number >> (8 * byte));
}

inline std::uint64_t read_little_endian(const char* at, std::size_t size) {
    std::uint64_t number = 0;
    for (std::size_t byte = 0; byte < size; ++byte)
        number |= std::uint64_t{static_cast<unsigned char>(at[byte])} << (8 * byte);
    return number;
}

inline void write_frame_header(char* at, FrameHeader header) {
    at[0] = static_cast<char>(header.stream);
    write_little_endian(at + 1, frame_header_size - 1, header.size);
}

inline FrameHeader read_frame_header(const char* at) {
    return {static_cast<Stream>(at[0]), read_little_endian(at + 1, frame_header_size - 1)};
}

inline std::string gap_frame(std::uint64_t left_out) {
    std::string frame(frame_header_size + gap_payload_size, '\0');
    write_frame_header(frame.data(), {static_cast<Stream>(gap_kind), gap_payload_size});
    write_little_endian(&frame[frame_header_size], gap_payload_size, left_out);
    return frame;
}

// Goes through frames that come in blocks of any size.
class FrameWalker {
public:
    // Calls `visit(stream, position, bytes)` for each piece of output; a gap shows as a jump in the position.
    // Returns how much of the block it used. The next block must begin with the rest.
    template <class Visit>
    std::size_t walk(std::string_view block, Visit visit) {
        std::string_view rest = block;
        while (!rest.empty() && (unread_.size > 0 || begin_frame(rest))) {
            const std::string_view piece = rest.substr(0, unread_.size);
            if (!piece.empty() && (unread_.stream == Stream::out || unread_.stream == Stream::err)) {
                visit(unread_.stream, position_, piece);
                position_ += piece.size();
            }
            unread_.size -= piece.size();
            rest.remove_prefix(piece.size());
        }
        return block.size() - rest.size();
    }

    // Of the next byte.
    [[nodiscard]] std::uint64_t position() const { return position_; }

private:
    bool begin_frame(std::string_view& rest) {
        if (rest.size() < frame_header_size) return false;
        if (rest.front() == gap_kind) {
            if (rest.size() < frame_header_size + gap_payload_size) return false;
            position_ += read_little_endian(&rest[frame_header_size], gap_payload_size);
        }
        unread_ = read_frame_header(rest.data());
        rest.remove_prefix(frame_header_size);
        return true;
    }

    FrameHeader unread_{Stream::out, 0};  // the rest of the frame that it is in
    std::uint64_t position_ = 0;
};

}  // namespace cgjob
