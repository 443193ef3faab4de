#include "cgjob/sys/event_loop.hpp"

#include <systemd/sd-event.h>

#include "cgjob/sys/barrier.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/process.hpp"

namespace cgjob::sys {
namespace {

constexpr int most_events_a_turn = 256;
// sd-event's default of 250 ms would blur every deadline.
constexpr Duration timer_accuracy = 1ms;

}  // namespace

EventLoop::EventLoop() : event_(nullptr, sd_event_unref) {
    sd_event* event = nullptr;
    check_sd(sd_event_new(&event), "make an event loop");
    event_.reset(event);
}

void EventLoop::run_turn() {
    for (int handled = 0; handled < most_events_a_turn; ++handled) {
        const int status = sd_event_run(event_.get(), handled == 0 ? UINT64_MAX : 0);
        rethrow_parked();
        if (check_sd(status, "run the event loop") == 0) return;
    }
}

Source::~Source() {
    sd_event_source_disable_unref(source_);
}

int Source::dispatch(void* self) {
    // The copy survives a handler that destroys its source.
    return behind_barrier([self] { Handler(static_cast<Source*>(self)->handler_)(); });
}

IoWatch::IoWatch(EventLoop& loop, int fd, std::uint32_t events, Handler handler)
    : Source(loop, std::move(handler)), events_(events) {
    const auto ready = [](sd_event_source*, int, std::uint32_t, void* self) { return dispatch(self); };
    check_sd(sd_event_add_io(loop_, &source_, fd, events, ready, static_cast<Source*>(this)), "watch a file");
}

void IoWatch::set_events(std::uint32_t events) {
    if (std::exchange(events_, events) == events) return;
    if (events != 0) check_sd(sd_event_source_set_io_events(source_, events), "watch a file");
    check_sd(sd_event_source_set_enabled(source_, events != 0 ? SD_EVENT_ON : SD_EVENT_OFF), "watch a file");
}

void Source::set_time(clockid_t clock, std::optional<Duration> since_epoch) {
    if (!since_epoch) {
        if (source_ != nullptr) sd_event_source_set_enabled(source_, SD_EVENT_OFF);
        return;
    }
    const auto usec = static_cast<std::uint64_t>(std::max(*since_epoch, Duration(1)).count());
    if (source_ == nullptr) {
        const auto fired = [](sd_event_source*, std::uint64_t, void* self) { return dispatch(self); };
        check_sd(sd_event_add_time(loop_, &source_, clock, usec, timer_accuracy.count(), fired, this),
                 "set a timer");
        return;
    }
    check_sd(sd_event_source_set_time(source_, usec), "set a timer");
    check_sd(sd_event_source_set_enabled(source_, SD_EVENT_ONESHOT), "set a timer");
}

void Timer::set(std::optional<MonoTime> at) {
    set_time(CLOCK_MONOTONIC, at ? std::optional(at->time_since_epoch()) : std::nullopt);
}

void Alarm::set(std::optional<WallTime> at) {
    set_time(CLOCK_REALTIME, at ? std::optional(at->time_since_epoch()) : std::nullopt);
}

void Timer::start(Duration delay) {
    if (!armed()) set(mono_now() + delay);
}

bool Timer::armed() const {
    return source_ != nullptr && sd_event_source_get_enabled(source_, nullptr) > 0;
}

SignalWatch::SignalWatch(EventLoop& loop, int number, Handler handler) : Source(loop, std::move(handler)) {
    block_signal(number);
    const auto arrived = [](sd_event_source*, const signalfd_siginfo*, void* self) { return dispatch(self); };
    check_sd(sd_event_add_signal(loop_, &source_, number, arrived, static_cast<Source*>(this)),
             "watch a signal");
}

}  // namespace cgjob::sys
