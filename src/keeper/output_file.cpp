#include "cgjob/keeper/output_file.hpp"

#include <unistd.h>

#include "cgjob/sys/files.hpp"

namespace cgjob::keeper {
namespace {

// Starting the disk early leaves little for the final sync to wait for.
constexpr off_t writeback_step = 8 << 20;

}  // namespace

void OutputFile::append(std::string_view frames, std::uint64_t keep_free) {
    if (sys::disk_space(directory_).available < keep_free) throw sys::SystemFailure(ENOSPC, "write output");
    if (!file_) file_ = sys::open(directory_, name_, O_WRONLY | O_CREAT | O_TRUNC);
    sys::check(lseek(file_.get(), size_, SEEK_SET), "write output");
    sys::write_all(file_.get(), frames);
    size_ += static_cast<off_t>(frames.size());
    if (size_ - flushed_ >= writeback_step) {
        sync_file_range(file_.get(), flushed_, size_ - flushed_, SYNC_FILE_RANGE_WRITE);
        flushed_ = size_;
    }
}

void OutputFile::make_durable() {
    // A failed sync may have dropped the data, so it must never look like a shortage that a retry mends.
    if (fdatasync(file_.get()) < 0 || fsync(directory_) < 0) throw sys::SystemFailure(EIO, "sync output");
}

}  // namespace cgjob::keeper
