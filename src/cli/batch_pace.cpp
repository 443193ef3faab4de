#include "cgjob/cli/batch_pace.hpp"

#include <algorithm>

#include "cgjob/cli/wording.hpp"

namespace cgjob::cli {
namespace {

using Seconds = std::chrono::duration<double>;

// A shorter gap between two jobs is the cost of starting one.
constexpr Duration least_idle_gap = 1s;
constexpr Seconds longest_forecast = 24h * 365 * 1000;

Duration busy_time(std::vector<std::pair<WallTime, WallTime>> runs) {
    std::ranges::sort(runs);
    Duration busy{};
    WallTime covered = runs.front().first;
    for (const auto& [start, end] : runs) {
        if (start - covered >= least_idle_gap) covered = start;
        busy += std::max(end, covered) - covered;
        covered = std::max(end, covered);
    }
    return busy;
}

}  // namespace

std::optional<Duration> time_left(std::span<const JobRecord> sample, std::uint64_t unfinished, WallTime now) {
    std::vector<std::pair<WallTime, WallTime>> runs;
    std::vector<Seconds> under_way;
    Seconds finished_time{};
    double done = 0;
    for (const JobRecord& job : sample) {
        const auto time = running_time(job, now);
        if (!time || job.result == Result::cancelled) continue;
        runs.emplace_back(*job.started_at, *job.started_at + *time);
        if (job.result) {
            finished_time += *time;
            ++done;
        } else {
            under_way.emplace_back(*time);
        }
    }
    if (done == 0) return std::nullopt;

    // A running job counts as done in part, and no pace lets it take less than the usual time.
    const Seconds usual = std::max<Seconds>(finished_time / done, 1us);
    auto to_do = static_cast<double>(unfinished);
    Seconds least = unfinished > under_way.size() ? usual : Seconds{};
    for (const Seconds time : under_way) {
        const double part = std::min(time / usual, 1.0);
        done += part;
        to_do -= part;
        least = std::max(least, usual - time);
    }
    const Seconds left = std::max(Seconds(busy_time(std::move(runs))) / done * to_do, least);
    return std::chrono::round<Duration>(std::min(left, longest_forecast));
}

}  // namespace cgjob::cli
