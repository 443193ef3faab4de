#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cgjob/sys/fd.hpp"

namespace cgjob::keeper {

// An attempt's output on disk, made by the first write. Every call may block, so only a disk worker uses
// it, one at a time.
class OutputFile {
public:
    OutputFile(int directory, std::string name) : directory_(directory), name_(std::move(name)) {}

    // Throws ENOSPC if less than `keep_free` is free. After a failure the same frames can be given again.
    void append(std::string_view frames, std::uint64_t keep_free);
    void make_durable();

private:
    int directory_;
    std::string name_;
    sys::Fd file_;
    off_t size_ = 0;
    off_t flushed_ = 0;
};

}  // namespace cgjob::keeper
