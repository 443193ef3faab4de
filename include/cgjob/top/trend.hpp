#pragma once

#include <deque>
#include <optional>
#include <string>

#include "cgjob/core/time.hpp"

namespace cgjob::top {

inline constexpr Duration sample_interval = 1s;

// The last `width` values, the newest on the right. A full bar is the largest of them, or `least_scale`.
std::string sparkline(const std::deque<double>& values, std::size_t width, double least_scale);

// What an attempt has used lately.
class Trend {
public:
    [[nodiscard]] bool is_due(MonoTime now) const;
    // `cpu_time` is all that it has used in the time that it has run.
    void add(MonoTime now, Duration run_time, Duration cpu_time, std::optional<std::uint64_t> memory);

    [[nodiscard]] const std::deque<double>& cores() const { return cores_; }
    [[nodiscard]] const std::deque<double>& bytes() const { return bytes_; }

private:
    std::optional<MonoTime> sampled_at_;
    Duration cpu_time_{};
    std::deque<double> cores_;
    std::deque<double> bytes_;
};

}  // namespace cgjob::top
