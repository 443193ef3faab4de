#include "cgjob/keeper/freezer.hpp"

namespace cgjob::keeper {

Freezer::Freezer(Host& host, AttemptId id, const sys::Cgroup& cgroup)
    : host_(host),
      id_(id),
      cgroup_(cgroup),
      events_(cgroup),
      watch_(host.loop, events_.fd(), EPOLLPRI, [this] { confirm(); }) {}

void Freezer::set(bool frozen) {
    cgroup_.write("cgroup.freeze", frozen ? "1" : "0");
    wanted_frozen_ = frozen;
    watch_.set_events(EPOLLPRI);
    confirm();
}

// A process that waits in the kernel, as on a hung mount, is frozen only when it comes back.
void Freezer::confirm() {
    if (events_.frozen() != wanted_frozen_) return;
    watch_.set_events(0);
    confirmed_frozen_ = wanted_frozen_;
    host_.tell(report::Frozen{id_, confirmed_frozen_});
}

}  // namespace cgjob::keeper
