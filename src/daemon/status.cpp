#include "cgjob/daemon/status.hpp"

#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {
namespace {

constexpr std::string_view accepting_words = "Accepting jobs";

std::string phase_words(const Lifecycle& lifecycle) {
    if (const auto* stop = lifecycle.closing()) {
        const bool interrupting =
            stop->deadline.interrupt_at && *stop->deadline.interrupt_at <= sys::mono_now();
        return fmt::format("Closing ({}){}", name_of(stop->mode), interrupting ? ", stopping the jobs" : "");
    }
    if (lifecycle.accepting()) return std::string(accepting_words);
    return lifecycle.starting() ? "Starting" : "Stopped";
}

std::string line_for(std::string_view phase, Engine& engine, const config::ConfigSource& config) {
    std::string line = fmt::format("{}: {} running, {} queued", phase, engine.runner().active().size(),
                                   engine.runner().scheduler().waiting());
    if (engine.fault()) {
        line += "; " + engine.fault()->message;
    } else if (!engine.keeper().connected() && !engine.lifecycle().stopped()) {
        line += "; waiting for the keeper";
    }
    if (!config.fault().empty()) line += "; on the last good config, as " + config.fault();
    return line;
}

}  // namespace

std::string status_line(Engine& engine, const config::ConfigSource& config) {
    if (engine.lifecycle().accepting()) return ready_line(engine, config);
    return line_for(phase_words(engine.lifecycle()), engine, config);
}

std::string ready_line(Engine& engine, const config::ConfigSource& config) {
    return line_for(engine.disk_low() ? "Refusing jobs, the disk is nearly full" : accepting_words, engine,
                    config);
}

}  // namespace cgjob::daemon
