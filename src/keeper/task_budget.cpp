#include "cgjob/keeper/task_budget.hpp"

#include <numeric>

#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::keeper {
namespace {

constexpr Duration division_period = 2s;

}  // namespace

TaskBudget::TaskBudget(sys::EventLoop& loop, JobCgroup::Parent jobs)
    : parents_{std::move(jobs)}, enabled_(parents_.front()->passes_on("pids")), timer_(loop, [this] {
          if (divide()) timer_.start(division_period);
      }) {}

void TaskBudget::add(JobCgroup::Parent parent) {
    if (!enabled_) return;
    parents_.push_back(std::move(parent));
    divide();
    timer_.start(division_period);
}

std::optional<std::uint32_t> TaskBudget::most_for_one_job() {
    if (!enabled_) return std::nullopt;
    if (!timer_.armed()) {
        divide();
        timer_.start(division_period);
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(room_ - room_ / 4, 4 << 20));
}

std::vector<TaskBound> TaskBudget::bounds() const {
    std::vector<TaskBound> all;
    const std::uint64_t on_machine = sys::read_number("/proc/loadavg", "/").value_or(0);
    for (const char* file : {"/proc/sys/kernel/pid_max", "/proc/sys/kernel/threads-max"}) {
        if (const auto most = sys::read_number(file)) all.push_back({*most, on_machine});
    }
    for (auto above = parents_.front()->parent(); above; above = above->parent()) {
        if (const auto most = above->read_number("pids.max"))
            all.push_back({*most, above->read_number("pids.current").value_or(0)});
    }
    return all;
}

// Whether it is worth doing again.
bool TaskBudget::divide() try {
    std::vector<std::uint64_t> held;
    held.reserve(parents_.size());
    for (const auto& parent : parents_) held.push_back(parent->read_number("pids.current").value_or(0));
    const std::uint64_t all_held = std::reduce(held.begin(), held.end());
    room_ = task_room(bounds(), all_held);
    const auto shares = divide_task_room(room_, held);
    for (std::size_t index = 0; index < shares.size(); ++index)
        parents_[index]->try_write("pids.max", std::to_string(shares[index]));
    return all_held > 0 || parents_.size() > 1;
} catch (const sys::SystemFailure& failure) {
    sys::log(LOG_WARNING, "cannot bound the tasks of jobs: {}", failure.what());
    return true;
}

}  // namespace cgjob::keeper
