#include "cgjob/shim/recorder.hpp"

#include <unistd.h>

namespace cgjob::shim {
namespace {

constexpr std::size_t read_size = 256 << 10;
// Each time costs the file server two syncs.
constexpr Duration publish_delay = 500ms;

}  // namespace

Recorder::Recorder(sys::EventLoop& loop, slurm::OutputWriter writer)
    : loop_(loop), writer_(std::move(writer)), publish_timer_(loop, [this] {
          write();
          publish();
      }) {}

std::array<sys::Fd, 2> Recorder::open_pipes() {
    std::array<sys::Fd, 2> ends;
    for (std::size_t index = 0; Tap & tap : taps_) {
        auto [read_end, write_end] = sys::make_pipe();
        fcntl(read_end.get(), F_SETFL, O_NONBLOCK);
        tap.pipe = std::move(read_end);
        tap.watch.emplace(loop_, tap.pipe.get(), EPOLLIN, [this, &tap] {
            if (read(tap) > 0) write();
        });
        ends.at(index++) = std::move(write_end);
    }
    return ends;
}

std::size_t Recorder::read(Tap& tap) {
    static std::array<char, frame_header_size + read_size> frame;
    const ssize_t size = ::read(tap.pipe.get(), &frame[frame_header_size], read_size);
    if (size == 0) tap.watch.reset();
    if (size <= 0) return 0;
    write_frame_header(frame.data(), {tap.stream, static_cast<std::size_t>(size)});
    pending_.append(frame.data(), frame_header_size + size);
    return size;
}

void Recorder::write() {
    if (pending_.empty()) return;
    try {
        if (failure_.empty()) writer_.append(pending_);
        pending_.clear();
    } catch (const sys::SystemFailure& failure) {
        if (failure.number() != ENOSPC && failure.number() != EDQUOT) failure_ = failure.what();
    }
    for (Tap& tap : taps_) {
        if (tap.watch) tap.watch->set_events(pending_.empty() ? EPOLLIN : 0U);
    }
    publish_timer_.start(publish_delay);
}

// A failed sync may have dropped the data, so it is never tried again.
void Recorder::publish() {
    try {
        if (failure_.empty()) writer_.publish();
    } catch (const sys::SystemFailure& failure) {
        failure_ = failure.what();
    }
}

bool Recorder::finish() {
    for (Tap& tap : taps_) {
        // A stranger that was handed the pipe could write for ever; the job's own bytes fit the pipe.
        for (long room = tap.watch ? fcntl(tap.pipe.get(), F_GETPIPE_SZ) : 0; room > 0;) {
            const std::size_t size = read(tap);
            room = size == 0 ? 0 : room - static_cast<long>(size);
        }
        tap.watch.reset();
    }
    write();
    publish();
    return pending_.empty();
}

std::string Recorder::failure() const {
    return failure_.empty() && !pending_.empty() ? "the spool is full" : failure_;
}

}  // namespace cgjob::shim
