#include "cgjob/daemon/engine.hpp"
#include "cgjob/sys/clock.hpp"

// The engine's part in offering jobs to the keeper (core/relay.hpp).
namespace cgjob::daemon {
namespace {

constexpr Duration recall_patience = 2s;

}  // namespace

void Engine::rest_while_relaying() {
    if (!runner_.has_offers()) return;
    offer_timer_.start(Relay::patience);
    if (const Duration rest = runner_.time_to_rest(sys::mono_now()); rest > 0s) keeper_.ignore_for(rest);
}

Expected<> Engine::try_recall_offers() {
    step(event::Recall{});
    if (!runner_.has_offers()) return {};
    if (const auto failure = settle()) return tl::unexpected(*failure);
    keeper_.listen_until([this] { return !runner_.has_offers(); }, recall_patience);
    if (!runner_.has_offers()) return {};
    return refusal(Errc::unavailable, "the keeper has yet to say which jobs it started; try again");
}

void Engine::recall_offers() {
    must(try_recall_offers());
}

}  // namespace cgjob::daemon
