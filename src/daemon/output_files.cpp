#include "cgjob/daemon/output_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/sys/files.hpp"

namespace cgjob::daemon {

std::optional<std::uint64_t> output_file_size(int directory, AttemptId id) {
    struct stat status {};
    if (fstatat(directory, to_string(id).c_str(), &status, 0) < 0 && errno == ENOENT) return std::nullopt;
    return status.st_size;
}

void remove_output_file(int directory, AttemptId id) {
    unlinkat(directory, to_string(id).c_str(), 0);
}

JobId highest_output_id(int directory) {
    JobId highest;
    for (const auto& name : sys::list_directory(directory, sys::Entries::files)) {
        highest = std::max(highest, parse_attempt_id(name).value_or(AttemptId{}).job);
    }
    return highest;
}

sys::Fd open_output(int directory, const store::StoredOutput& output) {
    if (!output.in_file) return sys::memory_file(output.frames);
    sys::Fd file = sys::try_open(directory, to_string(output.attempt), O_RDONLY);
    if (!file && errno == ENOENT && !output.complete) return sys::memory_file("");
    sys::check(file.get(), "open the output of job {}", output.attempt.job);
    return file;
}

}  // namespace cgjob::daemon
