#include "cgjob/keeper/output_file.hpp"

#include <unistd.h>

#include <cstdio>

#include "cgjob/core/output_trimmer.hpp"
#include "cgjob/sys/files.hpp"

namespace cgjob::keeper {
namespace {

// Starting the disk early leaves little for the final sync to wait for.
constexpr off_t writeback_step = 8 << 20;
// A trim copies all that is kept, so it waits until half as much again can go, and at least this.
constexpr std::uint64_t least_worth_trimming = 1 << 20;
constexpr std::size_t trim_block_size = 256 << 10;
constexpr const char* draft_suffix = ".new";

}  // namespace

void OutputFile::remove_drafts(int directory) {
    for (const auto& name : sys::list_directory(directory, sys::Entries::files)) {
        if (name.ends_with(draft_suffix)) unlinkat(directory, name.c_str(), 0);
    }
}

std::uint64_t OutputFile::excess() const {
    const std::uint64_t kept = end_.position() - left_out_;
    return kept - std::min(kept, limit_.value_or(kept));
}

void OutputFile::append(std::string_view frames, std::optional<std::uint64_t> keep_free) {
    if (keep_free) {
        const bool trim_due = limit_ && excess() >= std::max(*limit_ / 2, least_worth_trimming);
        if (sys::disk_space(directory_).available < *keep_free + (trim_due ? *limit_ : 0))
            throw sys::SystemFailure(ENOSPC, "write output");
        if (trim_due) trim();
    }
    if (!file_) file_ = sys::open(directory_, name_, O_RDWR | O_CREAT | O_TRUNC);
    sys::check(lseek(file_.get(), size_, SEEK_SET), "write output");
    sys::write_all(file_.get(), frames);
    size_ += static_cast<off_t>(frames.size());
    if (limit_) end_.walk(frames, [](Stream, std::uint64_t, std::string_view) {});
    if (size_ - flushed_ >= writeback_step) {
        sync_file_range(file_.get(), flushed_, size_ - flushed_, SYNC_FILE_RANGE_WRITE);
        flushed_ = size_;
    }
}

off_t OutputFile::copy_trimmed(int draft) const {
    OutputTrimmer trimmer(*limit_, end_.position());
    std::string block(trim_block_size, '\0');
    std::string kept;
    off_t copied = 0;
    for (off_t at = 0; at < size_; kept.clear()) {
        const std::size_t wanted = std::min<std::size_t>(block.size(), size_ - at);
        const std::size_t size = sys::check(pread(file_.get(), block.data(), wanted, at), "read output");
        const std::size_t used = trimmer.take({block.data(), size}, kept);
        if (used == 0) throw sys::SystemFailure(EIO, "read output");
        sys::write_all(draft, kept);
        at += static_cast<off_t>(used);
        copied += static_cast<off_t>(kept.size());
    }
    return copied;
}

void OutputFile::trim() {
    const std::string draft_name = name_ + draft_suffix;
    try {
        sys::Fd draft = sys::open(directory_, draft_name, O_RDWR | O_CREAT | O_TRUNC);
        const off_t size = copy_trimmed(draft.get());
        sys::check(renameat(directory_, draft_name.c_str(), directory_, name_.c_str()), "replace output");
        file_ = std::move(draft);
        size_ = size;
    } catch (const sys::SystemFailure&) {
        unlinkat(directory_, draft_name.c_str(), 0);
        throw;
    }
    flushed_ = 0;
    left_out_ += excess();
}

void OutputFile::make_durable() {
    try {
        if (excess() > 0) trim();
    } catch (const sys::SystemFailure&) {
        // With no room for a copy, more is kept than was asked for, which is better than no result.
    }
    // A failed sync may have dropped the data, so it must never look like a shortage that a retry mends.
    if (fdatasync(file_.get()) < 0 || fsync(directory_) < 0) throw sys::SystemFailure(EIO, "sync output");
}

}  // namespace cgjob::keeper
