#include "cgjob/daemon/keeper_executor.hpp"

#include "cgjob/core/overloaded.hpp"
#include "cgjob/daemon/accounts.hpp"

namespace cgjob::daemon {

Launch KeeperExecutor::launch_for(AttemptId id, const Ticket& ticket, const Holdings& holdings) {
    Launch launch = store_.launch_for(id, resource_variables(runner_.scheduler().resources(), holdings));
    if (shared_ && ticket.uid != 0) launch.identity = identity_of(ticket.uid);
    return launch;
}

// A job may have ended in the same turn, and with `rm` be gone already.
void KeeperExecutor::carry_out(const Order& order) {
    const auto& active = runner_.active();
    std::visit(
        Overloaded{[&](const order::Start& start) {
                       const auto attempt = active.find(start.id.job);
                       if (attempt != active.end())
                           keeper_.send(
                               launch_for(start.id, attempt->second.ticket, attempt->second.holdings));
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

}  // namespace cgjob::daemon
