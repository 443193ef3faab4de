#include "cgjob/slurm/outcome.hpp"

#include <algorithm>
#include <csignal>

#include "cgjob/core/spelling.hpp"

namespace cgjob::slurm {
namespace {

constexpr std::size_t longest_line = 1000;

// Slurm forgets a job, but what slurmstepd wrote in its log stays.
std::string_view state_from_log(std::string_view log) {
    const auto says = [&](std::string_view words) { return log.find(words) != std::string_view::npos; };
    if (says("oom-kill event") || says("oom_kill event")) return "OUT_OF_MEMORY";
    if (!says("*** JOB ")) return "";
    return says("DUE TO TIME LIMIT") ? "TIMEOUT" : "CANCELLED";
}

Ending bounded(Ending ending, WallTime now) {
    for (auto* time : {&ending.started_at, &ending.signalled_at, &ending.exited_at}) {
        if (*time) **time = plausible(**time, now);
    }
    ending.emptied_at = plausible(ending.emptied_at, now);
    for (std::string* text : {&ending.spawn_failure, &ending.output_failure}) *text = one_line(*text);
    ending.cluster_note.clear();
    if (ending.exit_code) *ending.exit_code &= 0xff;
    if (ending.signal && (*ending.signal < 1 || *ending.signal >= NSIG)) ending.signal.reset();
    ending.usage = {.cpu_usec = std::min<std::uint64_t>(ending.usage.cpu_usec.value_or(0), INT64_MAX)};
    return ending;
}

std::string note_on(const Evidence& evidence, std::string_view state) {
    const Sighting& seen = evidence.sighting;
    std::string note = state.empty() ? "it vanished from Slurm" : fmt::format("Slurm ended it as {}", state);
    if (seen.missing) {
        note += ", and its folder in the spool is gone";
    } else if (seen.sealed) {
        note += " before it started";
    } else if (!seen.news.ending) {
        note += ", and it left no result";
    }
    if (const std::string log = one_line(seen.log); !log.empty()) note += ": " + log;
    return note;
}

}  // namespace

Ending ending_from(const Evidence& evidence, WallTime now) {
    const Sighting& seen = evidence.sighting;
    const std::string_view state = evidence.state.empty() ? state_from_log(seen.log) : evidence.state;
    Ending ending{.cause = evidence.cancelled ? StopCause::cancel : StopCause::cluster, .emptied_at = now};
    if (seen.news.ending) ending = bounded(*seen.news.ending, now);
    if (state == "OUT_OF_MEMORY") ending.out_of_memory = true;

    // Slurm signals a job's processes one by one, so they may have gone before the shim heard of it.
    const bool cut_short = !state.empty() && state != "COMPLETED" && state != "FAILED";
    const bool unexplained = ending.cause == StopCause::none || ending.cause == StopCause::leftovers;
    if (cut_short && unexplained && seen.news.in_doubt) ending.cause = StopCause::cluster;
    if (ending.cause != StopCause::cluster) return ending;

    ending.cluster_note =
        seen.news.ending && !cut_short ? "its shim was told to stop" : note_on(evidence, state);
    if (evidence.cancelled) {
        ending.cause = StopCause::cancel;
    } else if (state == "TIMEOUT") {
        ending.cause = StopCause::timeout;
    } else if (seen.sealed && (state == "FAILED" || (state.empty() && !seen.log.empty()))) {
        const std::string log = one_line(seen.log);
        ending.spawn_failure = "its shim did not start on the node: " +
                               (log.empty() ? "see that the node has the spool, at the same path" : log);
        ending.exit_code = 126;
    }
    return ending;
}

WallTime plausible(WallTime time, WallTime now) {
    return std::clamp(time, WallTime(), now);
}

std::string one_line(std::string_view text) {
    std::string line(trimmed(text).substr(0, longest_line));
    std::replace(line.begin(), line.end(), '\n', ' ');
    return line;
}

}  // namespace cgjob::slurm
