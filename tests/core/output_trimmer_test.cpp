#include "cgjob/core/output_trimmer.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace cgjob::output_trimmer_test {

std::string frame_of(Stream stream, const std::string& bytes) {
    std::string frame(frame_header_size, '\0');
    write_frame_header(frame.data(), {stream, bytes.size()});
    return frame + bytes;
}

// Each byte that is kept, by its position.
using Kept = std::map<std::uint64_t, std::pair<Stream, char>>;

Kept bytes_in(std::string_view frames) {
    Kept kept;
    FrameWalker().walk(frames, [&](Stream stream, std::uint64_t position, std::string_view bytes) {
        for (const char byte : bytes) kept[position++] = {stream, byte};
    });
    return kept;
}

std::string trimmed_in_blocks(std::string_view frames, std::uint64_t limit, std::uint64_t total,
                              std::size_t block) {
    OutputTrimmer trimmer(limit, total);
    std::string kept;
    while (!frames.empty()) frames.remove_prefix(trimmer.take(frames.substr(0, block), kept));
    return kept;
}

RC_GTEST_PROP(OutputTrimmer, KeepsBothEndsHoweverOftenAndInWhateverBlocksItTrims,
              (const std::vector<std::string>& writes)) {
    const auto limit = *rc::gen::inRange<std::uint64_t>(2, 200);
    const auto block = *rc::gen::inRange<std::size_t>(frame_header_size + gap_payload_size, 64);
    std::string whole;
    std::string file;
    std::uint64_t total = 0;
    for (const std::string& bytes : writes) {
        const std::string frame = frame_of(*rc::gen::element(Stream::out, Stream::err), bytes);
        whole += frame;
        file += frame;
        total += bytes.size();
        if (*rc::gen::arbitrary<bool>()) file = trimmed_in_blocks(file, limit, total, block);
    }
    Kept expected = bytes_in(whole);
    std::erase_if(expected, [&](const auto& byte) {
        return byte.first >= limit / 2 && total - byte.first > limit - limit / 2;
    });
    RC_ASSERT(bytes_in(trim_output(file, limit)) == expected);
}

TEST(OutputTrimmer, JoinsShortWritesAndSkipsUnknownFrames) {
    std::string frames = frame_of(static_cast<Stream>(9), "later");
    for (const char byte : std::string_view("abcdefgh")) frames += frame_of(Stream::out, {byte});
    EXPECT_EQ(trim_output(frames, 5),
              frame_of(Stream::out, "ab") + gap_frame(3) + frame_of(Stream::out, "fgh"));
}

}  // namespace cgjob::output_trimmer_test
