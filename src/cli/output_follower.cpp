#include "cgjob/cli/output_follower.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "cgjob/cli/selection.hpp"

namespace cgjob::cli {
namespace {

// Anything else is a copy of the output as it was.
bool grows_in_place(const sys::Fd& file) {
    struct stat status {};
    return file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0;
}

bool is_same_file(const sys::Fd& one, const sys::Fd& other) {
    struct stat first {};
    struct stat second {};
    return fstat(one.get(), &first) == 0 && fstat(other.get(), &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace

OutputFollower::OutputFollower(Client& client, AttemptId from, OutputSink sink)
    : client_(client),
      attempt_{from.job, std::max(from.number, 1U)},
      latest_attempt_(from.number),
      sink_(std::move(sink)) {}

void OutputFollower::open() {
    sys::Fd latest = client_.call("OpenOutput", attempt_.job, attempt_.number).read<sys::Fd>();
    if (file_ && !is_same_file(file_, latest)) {
        // The old one may have bytes that the new one leaves out.
        reader_.read_on(file_.get(), sink_);
        reader_.change_file();
    }
    file_ = std::move(latest);
}

void OutputFollower::replay(std::optional<std::uint64_t> last_lines) {
    if (latest_attempt_ == 0) return;
    open();
    if (last_lines) reader_.keep_last_lines(file_.get(), *last_lines);
    reader_.read_on(file_.get(), sink_);
}

void OutputFollower::read_on(bool to_the_end) {
    if (to_the_end || !grows_in_place(file_)) open();
    reader_.read_on(file_.get(), sink_);
}

void OutputFollower::advance(const Progress& progress) {
    const bool finished = !progress.finished.empty();
    bool more = progress.output_grew || progress.events_missed;
    if (progress.output_grew) latest_attempt_ = std::max(latest_attempt_, 1U);
    if (progress.events_missed) latest_attempt_ = get_job(client_, attempt_.job).attempt;
    for (const JobEvent& event : progress.events) {
        if (event.kind == EventKind::submitted) continue;
        latest_attempt_ = std::max(latest_attempt_, event.attempt);
        more = more || event.kind != EventKind::started || event.attempt > attempt_.number;
    }
    if (!more || latest_attempt_ == 0) return;

    for (; attempt_.number < latest_attempt_; ++attempt_.number) {
        read_on(true);
        file_ = {};
        reader_ = {};
    }
    read_on(finished);
}

}  // namespace cgjob::cli
