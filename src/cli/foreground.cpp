#include "cgjob/cli/foreground.hpp"

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

// One termination often arrives twice: `timeout` signals its child and then its process group.
constexpr Duration echo_time = 500ms;

}  // namespace

void Foreground::cancel() {
    if (!own_) {
        if (write_failure_) std::rethrow_exception(write_failure_);
        fail(Errc::failed, "interrupted; what was submitted earlier under this key goes on");
    }
    if (cancelled_at_ && sys::mono_now() < *cancelled_at_ + echo_time) return;
    client_.call("CancelJobs", selector_of(watcher_.selected().ranges()), cancelled_at_.has_value());
    if (!cancelled_at_) cancelled_at_ = sys::mono_now();
}

void Foreground::heed_interrupts() {
    for (int received = 0; (received = interrupts_received()) > interrupts_heeded_;) {
        interrupts_heeded_ = received;
        cancel();
    }
}

void Foreground::write(Stream stream, std::string_view bytes) {
    while (!bytes.empty() && !output_cut()) {
        const MonoTime began = sys::mono_now();
        const ssize_t size = write_interruptibly(fd_of(stream), bytes);
        const int number = errno;
        if (interrupts_heeded_ > 0) reader_patience_ -= sys::mono_now() - began;
        if (size >= 0) {
            bytes.remove_prefix(size);
        } else if (number != EINTR) {
            write_failure_ = write_failure(stream, number);
            if (!cancelled_at_) cancel();
        }
        heed_interrupts();
        watcher_.hold_on();
    }
}

OutputSink Foreground::sink() {
    return [this](Stream stream, std::string_view bytes) { write(stream, bytes); };
}

int Foreground::conclude(int status) const {
    if (write_failure_) std::rethrow_exception(write_failure_);
    // Output that was cut short must not pass for a success.
    return status == 0 && output_cut() ? exit_status(Result::cancelled, {}, {}) : status;
}

}  // namespace cgjob::cli
