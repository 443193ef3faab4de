#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/output_format.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::keeper {

// An attempt's output on disk, made by the first write. Every call may block, so only a disk worker uses
// it, one at a time. Under a limit, a trimmed copy replaces the file now and then, so that a reader never
// sees a byte change.
class OutputFile {
public:
    OutputFile(int directory, std::string name, std::optional<std::uint64_t> limit)
        : directory_(directory), name_(std::move(name)), limit_(limit) {}

    // Copies that a keeper was making when it was lost.
    static void remove_drafts(int directory);

    // Throws ENOSPC if less than `keep_free` is free; that is none for what is left when the job is over.
    // After a failure the same frames can be given again.
    void append(std::string_view frames, std::optional<std::uint64_t> keep_free);
    // After the last append.
    void make_durable();
    [[nodiscard]] std::uint64_t size() const { return size_; }

private:
    [[nodiscard]] std::uint64_t excess() const;
    void trim();
    [[nodiscard]] off_t copy_trimmed(int draft) const;

    int directory_;
    std::string name_;
    std::optional<std::uint64_t> limit_;
    sys::Fd file_;
    off_t size_ = 0;
    off_t flushed_ = 0;
    FrameWalker end_;
    std::uint64_t left_out_ = 0;
};

}  // namespace cgjob::keeper
