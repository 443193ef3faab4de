#include <unistd.h>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/machine.hpp"

// Getting jobs to their executors.
namespace cgjob::daemon {
namespace {

// The kernel works out its averages every two seconds.
constexpr Duration pressure_poll = 1s;

}  // namespace

void Engine::schedule() {
    // The keeper is kept away while the store fails, which paces the cluster's tries too.
    if (keeper_.connected() && cluster_.work()) commit_due_ = true;
    if (store_.database().in_transaction()) check_disk();
    if (std::exchange(queues_changed_, false)) apply_config();
    if (!pressure_timer_.armed() && runner_.scheduler().needs_pressure()) {
        step(event::PressureRead{read_pressure().value_or(Pressure{100, 100})});
        pressure_timer_.start(pressure_poll);
    }
    step(event::TurnEnded{});
    if (!idle_queues_.empty()) {
        for (const IdleQueue& queue : std::exchange(idle_queues_, {})) submit_on_idle(queue);
        step(event::TurnEnded{});
    }
    start_alarm_.set(runner_.scheduler().room().next_start_time());
}

// It is the runner's own, so it gets none of the queue's defaults and is stored even during a stop.
void Engine::submit_on_idle(const IdleQueue& queue) {
    store::JobGroup group = Intake(*this, {geteuid(), Caller::Role::administrator})
                                .prepare(on_idle_options(queue.name, queue.tally), {}, store_.next_job());
    group.spec.is_on_idle = true;
    group.commands = [&](const auto& add) { add(std::array{queue.script}); };
    submit({.groups = {std::move(group)}});
}

void Engine::send_orders() {
    const auto send = [](Executor& executor, std::vector<Order>& orders) {
        for (const Order& order : std::exchange(orders, {})) executor.carry_out(order);
        executor.flush();
    };
    send(local_, orders_);
    send(cluster_, cluster_orders_);
}

}  // namespace cgjob::daemon
