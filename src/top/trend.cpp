#include "cgjob/top/trend.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cgjob::top {
namespace {

constexpr std::array spark_bars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
constexpr std::size_t most_samples = 32;

void keep_sample(std::deque<double>& values, double value) {
    values.push_back(value);
    if (values.size() > most_samples) values.pop_front();
}

}  // namespace

std::string sparkline(const std::deque<double>& values, std::size_t width, double least_scale) {
    const std::size_t count = std::min(width, values.size());
    const auto first = values.end() - static_cast<std::ptrdiff_t>(count);
    const double scale = count == 0 ? 0 : std::max(least_scale, *std::max_element(first, values.end()));
    std::string text(width - count, ' ');
    std::for_each(first, values.end(), [&](double value) {
        text += spark_bars.at(scale > 0 ? std::lround(value / scale * (spark_bars.size() - 1)) : 0);
    });
    return text;
}

// Replies do not come on the dot.
bool Trend::is_due(MonoTime now) const {
    return !sampled_at_ || now - *sampled_at_ >= sample_interval * 9 / 10;
}

void Trend::add(MonoTime now, Duration run_time, Duration cpu_time, std::optional<std::uint64_t> memory) {
    // Over less than an interval, the cost of starting would read as a peak.
    const std::chrono::duration<double> span =
        sampled_at_ ? std::max<Duration>(now - *sampled_at_, 1us) : std::max(run_time, sample_interval);
    keep_sample(cores_, std::max(cpu_time - cpu_time_, Duration{}) / span);
    if (memory) keep_sample(bytes_, static_cast<double>(*memory));
    sampled_at_ = now;
    cpu_time_ = cpu_time;
}

}  // namespace cgjob::top
