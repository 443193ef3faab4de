#include "cgjob/top/output_tail.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/core/output_format.hpp"

namespace cgjob::top {
namespace {

constexpr std::uint64_t tail_size = 64 << 10;
constexpr std::uint64_t hop_block_size = 4 << 10;
constexpr int most_blocks_a_go = 2000;

std::string read_at(const sys::Fd& file, std::uint64_t offset, std::uint64_t size) {
    std::string bytes(size, '\0');
    bytes.resize(
        sys::check(pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)), "read a job's output"));
    return bytes;
}

}  // namespace

void OutputTail::open(sys::Fd file) {
    struct stat now {};
    struct stat before {};
    sys::check(fstat(file.get(), &now), "examine a job's output");
    if (!file_ || fstat(file_.get(), &before) < 0 || before.st_dev != now.st_dev ||
        before.st_ino != now.st_ino)
        frame_ = 0;
    file_ = std::move(file);
    size_ = now.st_size;
}

bool OutputTail::advance() {
    for (int blocks = 0; blocks < most_blocks_a_go; ++blocks) {
        const std::uint64_t start = frame_;
        const std::string block = read_at(file_, start, hop_block_size);
        if (block.size() < frame_header_size) return true;
        while (frame_ - start + frame_header_size <= block.size()) {
            const std::uint64_t next =
                frame_ + frame_header_size + read_frame_header(&block[frame_ - start]).size;
            if (next + tail_size > size_) return true;
            frame_ = next;
        }
    }
    return false;
}

std::string OutputTail::read() const {
    std::string text;
    std::uint64_t expected = 0;
    FrameWalker().walk(read_at(file_, frame_, size_ - std::min(size_, frame_)),
                       [&](Stream, std::uint64_t position, std::string_view bytes) {
                           if (position > expected) text += text.ends_with('\n') ? "[…]\n" : "\n[…]\n";
                           text += bytes;
                           expected = position + bytes.size();
                       });
    return text.erase(0, text.size() - std::min<std::size_t>(text.size(), tail_size));
}

}  // namespace cgjob::top
