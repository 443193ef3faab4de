#include "cgjob/daemon/cluster_output.hpp"

#include <unistd.h>

#include "cgjob/core/output_format.hpp"
#include "cgjob/daemon/output_files.hpp"
#include "cgjob/store/database.hpp"
#include "cgjob/sys/files.hpp"

namespace cgjob::daemon {

template <class Work>
void ClusterOutput::attempt(AttemptId id, Work work) {
    try {
        if (!failures_.contains(id)) work();
    } catch (const sys::SystemFailure& failure) {
        const int error = failure.number();
        if (error == ENOSPC || error == EDQUOT)
            throw store::StorageFailure({Errc::disk_full, failure.what()});
        if (error == EMFILE || error == ENFILE) throw store::StorageFailure({Errc::storage, failure.what()});
        failures_[id] = failure.what();
    }
}

void ClusterOutput::write(const slurm::record::Output& output) {
    if (output.offset == 0) failures_.erase(output.id);
    attempt(output.id, [&] {
        const sys::Fd file = sys::open(directory_, to_string(output.id), O_WRONLY | O_CREAT);
        const auto offset = static_cast<off_t>(output.offset);
        sys::check(lseek(file.get(), offset, SEEK_SET), "write output");
        sys::write_all(file.get(), output.bytes);
        // Starting the disk now leaves little for the final sync to wait for.
        if (output.offset + output.bytes.size() > largest_inline_output)
            sync_file_range(file.get(), offset, 0, SYNC_FILE_RANGE_WRITE);
    });
}

void ClusterOutput::conclude(report::Ended& ended) {
    const auto size = output_file_size(directory_, ended.id);
    ended.output_in_file = size.has_value();
    attempt(ended.id, [&] {
        if (!size) return;
        const sys::Fd file = sys::open(directory_, to_string(ended.id), O_RDONLY);
        if (*size > largest_inline_output) {
            sys::check(fdatasync(file.get()), "sync output");
            sys::check(fsync(directory_), "sync output");
            return;
        }
        ended.inline_output = sys::read_all(file.get());
        ended.output_in_file = false;
        spare_files_.insert(ended.id);
    });
    if (auto failure = failures_.extract(ended.id)) ended.ending.output_failure = std::move(failure.mapped());
}

void ClusterOutput::forget(AttemptId id) {
    if (spare_files_.erase(id) > 0) remove_output_file(directory_, id);
}

}  // namespace cgjob::daemon
