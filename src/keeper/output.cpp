#include "cgjob/keeper/output.hpp"

#include <unistd.h>

#include <system_error>

#include "cgjob/core/output_trimmer.hpp"

namespace cgjob::keeper {
namespace {

constexpr std::size_t default_pipe_size = 64 << 10;
constexpr std::size_t buffer_size = 256 << 10;
// A job that is done sooner never needs a file; a follower waits no longer for a line.
constexpr Duration write_delay = 5ms;
// Nothing tells when space is freed.
constexpr Duration space_poll = 250ms;

}  // namespace

Output::Output(Host& host, const Launch& launch, std::function<void(bool)> on_held)
    : host_(host),
      id_(launch.id),
      limit_(launch.log_max),
      account_(launch.identity ? &host.accounts[launch.identity->uid] : nullptr),
      on_held_(std::move(on_held)),
      file_(host.output_directory.get(), to_string(id_), limit_),
      write_timer_(host.loop, [this] { write(); }) {}

std::array<sys::Fd, 2> Output::open_pipes() {
    std::array<sys::Fd, 2> ends;
    for (std::size_t index = 0; index < taps_.size(); ++index) {
        Tap& tap = taps_[index];
        auto [read_end, write_end] = sys::make_pipe();
        tap.watch.reset();
        // As a writer too it is never hung up on, which would wake the keeper just before every exit.
        tap.pipe = sys::open(AT_FDCWD, fmt::format("/proc/self/fd/{}", read_end.get()), O_RDWR | O_NONBLOCK);
        tap.watch.emplace(host_.loop, tap.pipe.get(), EPOLLIN, [this, &tap] { on_readable(tap); });
        ends[index] = std::move(write_end);
    }
    return ends;
}

std::size_t Output::read(Tap& tap) {
    static std::array<char, frame_header_size + buffer_size> frame;
    const ssize_t count = ::read(tap.pipe.get(), &frame[frame_header_size], buffer_size);
    if (count <= 0) return 0;
    const auto size = static_cast<std::size_t>(count);
    if (size >= default_pipe_size && !std::exchange(tap.enlarged, true) &&
        fcntl(tap.pipe.get(), F_GETPIPE_SZ) < static_cast<int>(buffer_size)) {
        fcntl(tap.pipe.get(), F_SETPIPE_SZ, buffer_size);
    }
    write_frame_header(frame.data(), {tap.stream, size});
    const std::string_view bytes(frame.data(), frame_header_size + size);
    total_ += bytes.size();
    if (total_ <= largest_inline_output) whole_ += bytes;
    pending_ += bytes;
    return size;
}

void Output::on_readable(Tap& tap) {
    if (read(tap) == 0) return;
    if (pending_.size() >= buffer_size && !short_of_space_) {
        write();
    } else if (!worker_busy_) {
        write_timer_.start(write_delay);
    }
    throttle();
}

void Output::throttle() {
    const bool full = pending_.size() >= buffer_size;
    for (Tap& tap : taps_) {
        if (tap.watch) tap.watch->set_events(full ? 0U : EPOLLIN);
    }
    if (!on_closed_) on_held_(full && short_of_space_);
}

void Output::close_pipes() {
    for (Tap& tap : taps_) {
        // A stranger that was handed the pipe could write for ever; the job's own bytes fit the pipe.
        for (long room = tap.pipe ? fcntl(tap.pipe.get(), F_GETPIPE_SZ) : 0; room > 0;) {
            const std::size_t size = read(tap);
            room = size == 0 ? 0 : room - static_cast<long>(size);
        }
        tap.watch.reset();
        tap.pipe = {};
    }
}

void Output::close(std::function<void(Kept)> done) {
    close_pipes();
    on_closed_ = std::move(done);
    write();
}

// A user who is over the quota is held back as if the disk were full.
std::uint64_t Output::space_to_leave() const {
    const auto& [keep_free, user_bytes] = host_.settings;
    if (account_ == nullptr) return keep_free;
    const std::uint64_t used = account_->stored + account_->of_running_jobs;
    if (!user_bytes) return keep_free + used;
    return used < *user_bytes ? keep_free : INT64_MAX;
}

void Output::count_file() {
    if (account_ != nullptr)
        account_->of_running_jobs += file_.size() - std::exchange(counted_, file_.size());
}

void Output::conclude(Kept kept) {
    // Until the daemon has stored the result and tells the new sum.
    if (account_ != nullptr) {
        account_->of_running_jobs -= counted_;
        account_->stored += counted_;
    }
    on_closed_(std::move(kept));
}

void Output::write() {
    if (worker_busy_) return;
    write_timer_.set(std::nullopt);
    const bool closing = on_closed_ != nullptr;
    if (closing && total_ <= largest_inline_output)
        return conclude({.inline_frames = limit_ ? trim_output(whole_, *limit_) : std::move(whole_)});
    if (closing && (durable_ || !failure_.empty())) return conclude({.in_file = true, .failure = failure_});
    if (!failure_.empty()) pending_.clear();
    if (writing_.empty()) writing_.swap(pending_);
    if (writing_.empty() && !closing) return;

    worker_busy_ = has_file_ = true;
    const bool last = closing && pending_.empty();
    // What is left of a job that is over may use the margin: it is little, and the result waits for it.
    const auto keep_free = closing ? std::nullopt : std::optional(space_to_leave());
    host_.disk.post(
        [this, last, keep_free] {
            file_.append(writing_, keep_free);
            if (last) file_.make_durable();
        },
        [this, last](int error) {
            durable_ = last && error == 0;
            on_written(error);
        });
}

void Output::on_written(int error) {
    worker_busy_ = false;
    count_file();
    short_of_space_ = is_shortage(error);
    if (short_of_space_) {
        host_.tell(wire::DiskLow{});
        write_timer_.start(space_poll);
    } else {
        if (error != 0) failure_ = std::generic_category().message(error);
        writing_.clear();
        host_.tell(wire::OutputGrew{id_.job});
        if (on_closed_ || pending_.size() >= buffer_size) {
            write();
        } else if (!pending_.empty()) {
            write_timer_.start(write_delay);
        }
    }
    throttle();
}

}  // namespace cgjob::keeper
