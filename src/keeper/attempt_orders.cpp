#include "cgjob/keeper/attempt.hpp"
#include "cgjob/sys/clock.hpp"

// What the daemon asks of an attempt that is to go on running. An order waits until there is a process.
namespace cgjob::keeper {

void Attempt::freeze(bool frozen) {
    freeze_due_ = frozen;
    advance();
}

void Attempt::signal(const order::Signal& order) {
    signals_due_.push_back(order);
    advance();
}

void Attempt::adjust(std::optional<Duration> timeout, const Limits& limits) {
    if (over_ || adopted_ || (timeout == launch_.policy.timeout && limits == launch_.limits)) return;
    if (limits.nice != launch_.limits.nice) site_->set_nice(limits.nice.value_or(0));
    if (started_ && limits != launch_.limits) limiter_->change(limits);
    launch_.limits = limits;
    launch_.policy.timeout = timeout;
    if (!started_) return;
    supervision_.set_timeout(timeout);
    // A job that has ended by itself keeps its own result.
    owner_.reap();
    advance();
}

void Attempt::carry_out_orders() {
    // The stop sequence needs the job thawed.
    if (freeze_due_ && !ending_.signalled_at) {
        if (!freezer_) freezer_.emplace(host_, launch_.id, cgroup_->cgroup());
        freezer_->set(*freeze_due_);
        supervision_.set_held(Supervision::Hold::paused, *freeze_due_, sys::mono_now());
    }
    freeze_due_.reset();
    for (const order::Signal& order : std::exchange(signals_due_, {})) {
        if (!order.main_only) {
            signal_tree({order.number});
        } else if (main_) {
            ::kill(main_->pid(), order.number);
        }
    }
}

}  // namespace cgjob::keeper
