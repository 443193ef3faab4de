#pragma once

#include <sys/epoll.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "cgjob/core/time.hpp"

struct sd_event;
struct sd_event_source;

namespace cgjob::sys {

class EventLoop {
public:
    EventLoop();

    // Waits for something to happen and handles it, with a bounded amount of what is ready behind it.
    void run_turn();

    [[nodiscard]] sd_event* get() const { return event_.get(); }

private:
    std::unique_ptr<sd_event, sd_event* (*)(sd_event*)> event_;
};

// A subscription, cancelled by its destruction, which its own handler may bring about.
class Source {
public:
    using Handler = std::function<void()>;

    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

protected:
    Source(EventLoop& loop, Handler handler) : loop_(loop.get()), handler_(std::move(handler)) {}
    ~Source();

    static int dispatch(void* self);
    void set_time(clockid_t clock, std::optional<Duration> since_epoch);

    sd_event* loop_;
    sd_event_source* source_ = nullptr;

private:
    Handler handler_;
};

class IoWatch : public Source {
public:
    // The file must outlive the watch.
    IoWatch(EventLoop& loop, int fd, std::uint32_t events, Handler handler);

    // With no events it is silent even about a hang-up.
    void set_events(std::uint32_t events);

private:
    std::uint32_t events_;
};

class Timer : public Source {
public:
    Timer(EventLoop& loop, Handler handler) : Source(loop, std::move(handler)) {}

    // Fires once. None disarms it.
    void set(std::optional<MonoTime> at);
    // Unless it is armed already.
    void start(Duration delay);
    [[nodiscard]] bool armed() const;
};

// Fires when the date says so, also if it gets there by a suspend or by being set.
class Alarm : public Source {
public:
    Alarm(EventLoop& loop, Handler handler) : Source(loop, std::move(handler)) {}

    void set(std::optional<WallTime> at);
};

class SignalWatch : public Source {
public:
    // Blocks the signal, so it must come before any thread.
    SignalWatch(EventLoop& loop, int number, Handler handler);
};

}  // namespace cgjob::sys
