#include "cgjob/core/lifecycle.hpp"

#include "cgjob/core/overloaded.hpp"

namespace cgjob {

void Lifecycle::become_ready() {
    if (starting()) phase_ = Accepting{};
}

void Lifecycle::close(StopMode mode, const StopDeadline& deadline) {
    std::visit(Overloaded{// A runner that never took work does not begin a drain.
                          [&](Starting) {
                              phase_ = Closing{mode == StopMode::drain ? StopMode::finish : mode, deadline};
                          },
                          [&](Accepting) {
                              phase_ = Closing{mode, deadline};
                          },
                          [&](Closing& stop) {
                              if (stop.mode == StopMode::drain || mode == StopMode::interrupt)
                                  stop.mode = mode;
                              stop.deadline = stop.deadline.tightened(deadline);
                          },
                          [](Stopped) {}},
               phase_);
}

std::string_view Lifecycle::name() const {
    return std::visit(Overloaded{[](Starting) { return "starting"; }, [](Accepting) { return "accepting"; },
                                 [](const Closing&) { return "closing"; }, [](Stopped) { return "stopped"; }},
                      phase_);
}

bool Lifecycle::may_start_jobs(MonoTime now) const {
    const Closing* stop = closing();
    if (stop == nullptr) return accepting();
    return stop->mode == StopMode::drain &&
           (!stop->deadline.interrupt_at || now < *stop->deadline.interrupt_at);
}

}  // namespace cgjob
