#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// A job's output is a sequence of frames in arrival order. A frame is a kind byte, the payload's size in
// three bytes, least significant first, and the payload. A last frame that is cut short is still being
// written.
namespace cgjob {

enum class Stream : std::uint8_t { out = 1, err = 2 };

inline constexpr std::size_t frame_header_size = 4;
inline constexpr std::size_t largest_frame_payload = (1 << 24) - 1;

// A finished job's output up to this size is kept with its result, and needs no file.
inline constexpr std::size_t largest_inline_output = 16 << 10;

struct FrameHeader {
    Stream stream;
    std::size_t size;
};

inline void write_frame_header(char* at, FrameHeader header) {
    at[0] = static_cast<char>(header.stream);
    for (std::size_t byte = 0; byte < 3; ++byte) at[1 + byte] = static_cast<char>(header.size >> (8 * byte));
}

inline FrameHeader read_frame_header(const char* at) {
    FrameHeader header{static_cast<Stream>(at[0]), 0};
    for (std::size_t byte = 0; byte < 3; ++byte) {
        header.size |= std::size_t{static_cast<unsigned char>(at[1 + byte])} << (8 * byte);
    }
    return header;
}

}  // namespace cgjob
