#include "cgjob/cli/foreground.hpp"

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {

void Foreground::cancel() {
    if (!own_) {
        if (write_failure_) std::rethrow_exception(write_failure_);
        fail(Errc::failed, "interrupted; what was submitted earlier under this key goes on");
    }
    client_.call("CancelJobs", selector_of(watcher_.selected().ranges()), std::exchange(cancelled_, true));
    // None was let in during the call, however long that took.
    pass_over_echoes();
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
            if (!cancelled_) cancel();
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
