#include <unistd.h>

#include "cgjob/core/overloaded.hpp"
#include "cgjob/daemon/accounts.hpp"
#include "cgjob/daemon/engine.hpp"
#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/machine.hpp"

// Getting jobs to the keeper.
namespace cgjob::daemon {
namespace {

// The kernel works out its averages every two seconds.
constexpr Duration pressure_poll = 1s;

}  // namespace

void Engine::schedule() {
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

Launch Engine::launch_for(AttemptId id, const Ticket& ticket, const Holdings& holdings) {
    Launch launch = store_.launch_for(id, resource_variables(runner_.scheduler().resources(), holdings));
    if (is_shared() && ticket.uid != 0) launch.identity = identity_of(ticket.uid);
    return launch;
}

// A job may have ended in the same turn, and with `rm` be gone already.
void Engine::send_orders() {
    const auto& active = runner_.active();
    for (const Order& order : std::exchange(orders_, {})) {
        std::visit(
            Overloaded{
                [&](const order::Start& start) {
                    const auto attempt = active.find(start.id.job);
                    if (attempt != active.end())
                        keeper_.send(launch_for(start.id, attempt->second.ticket, attempt->second.holdings));
                },
                [&](const order::Offer& offer) {
                    if (const Ticket* ticket = runner_.scheduler().room().jobs().find(offer.id.job))
                        keeper_.send(wire::Offer{launch_for(offer.id, *ticket, {}), offer.slots});
                },
                [&](const order::Adjust& adjust) {
                    if (!active.contains(adjust.id.job)) return;
                    const auto spec = store_.spec_of(adjust.id.job);
                    keeper_.send(wire::Adjustment{adjust.id, spec->options.timeout, spec->options.limits});
                },
                [&](const auto& as_it_is) { keeper_.send(as_it_is); }},
            order);
    }
    keeper_.flush();
}

}  // namespace cgjob::daemon
