#pragma once

#include <cstdint>
#include <string>

#include "cgjob/sys/fd.hpp"

namespace cgjob::top {

// The end of a job's output. Frames cannot be read backwards, so it hops from header to header, a bounded
// way at a time.
class OutputTail {
public:
    // Goes on from where it was if this is the same file.
    void open(sys::Fd file);
    // Whether it has come near enough to the end for `read`.
    bool advance();
    [[nodiscard]] std::string read() const;

private:
    sys::Fd file_;
    std::uint64_t size_ = 0;
    std::uint64_t frame_ = 0;  // the offset of one
};

}  // namespace cgjob::top
