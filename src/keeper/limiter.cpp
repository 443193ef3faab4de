#include "cgjob/keeper/limiter.hpp"

#include <sys/resource.h>

#include <system_error>

#include "cgjob/sys/log.hpp"

namespace cgjob::keeper {
namespace {

constexpr Duration limit_retry_pause = 100ms;
constexpr std::uint64_t cpu_period_usec = 100'000;
// A thread that is born during one pass may have its parent's old niceness.
constexpr int renice_passes = 2;

template <class Number>
std::string limit_text(std::optional<Number> limit) {
    return limit ? std::to_string(*limit) : "max";
}

// The limit comes last, as it may kill at once.
void write_memory_limit(const sys::Cgroup& cgroup, std::optional<std::uint64_t> bytes) {
    cgroup.write("memory.oom.group", bytes ? "1" : "0");
    if (cgroup.has("memory.swap.max") || (bytes && machine_has_swap()))
        cgroup.write("memory.swap.max", bytes ? "0" : "max");
    cgroup.write("memory.max", limit_text(bytes));
}

void write_limits(const sys::Cgroup& cgroup, const Limits& from, const Limits& to, bool weighs_cpu) {
    if (to.tasks != from.tasks) cgroup.write("pids.max", limit_text(to.tasks));
    if (to.cpu_quota != from.cpu_quota) {
        auto quota = to.cpu_quota;
        if (quota) *quota = *quota * cpu_period_usec / 1'000'000;
        cgroup.write("cpu.max", fmt::format("{} {}", limit_text(quota), cpu_period_usec));
    }
    // With the cpu controller on, a process's niceness counts only against the others of its own job.
    if (to.nice != from.nice && weighs_cpu)
        cgroup.write("cpu.weight.nice", std::to_string(to.nice.value_or(0)));
    if (to.memory != from.memory) write_memory_limit(cgroup, to.memory);
}

// A thread that has ended, or has made itself nicer than the keeper may undo, is passed over.
void renice(const sys::Cgroup& cgroup, int nice) {
    for (int pass = 0; pass < renice_passes; ++pass) {
        for (const pid_t thread : cgroup.threads()) {
            if (thread != 0) setpriority(PRIO_PROCESS, thread, nice);
        }
    }
}

}  // namespace

Limiter::Limiter(Host& host, const sys::Cgroup& cgroup, const Limits& limits,
                 std::function<bool()> shares_keepers_memory)
    : host_(host),
      path_(cgroup.path()),
      shares_keepers_memory_(std::move(shares_keepers_memory)),
      set_(with_defaults(limits)),
      wanted_(set_),
      retry_timer_(host.loop, [this] { catch_up(); }) {
    write_limits(cgroup, {}, set_, host.survey.weighs_cpu);
}

Limits Limiter::with_defaults(Limits limits) const {
    const auto most = host_.tasks.most_for_one_job();
    if (!limits.tasks) limits.tasks = most;
    return limits;
}

void Limiter::change(const Limits& limits) {
    wanted_ = with_defaults(limits);
    catch_up();
}

void Limiter::catch_up() {
    if (busy_ || wanted_ == set_) return;
    if (wanted_.memory && shares_keepers_memory_()) return retry_timer_.start(limit_retry_pause);
    busy_ = std::make_shared<Limiter*>(this);
    host_.disk.post(
        [path = path_, from = set_, to = wanted_, &survey = host_.survey] {
            const auto cgroup = sys::Cgroup::open(path);
            if (!cgroup) return;
            if (to.nice != from.nice) renice(*cgroup, to.nice.value_or(survey.own_nice));
            write_limits(*cgroup, from, to, survey.weighs_cpu);
        },
        [way_back = std::weak_ptr(busy_), to = wanted_](int error) {
            if (way_back.expired()) return;
            Limiter& self = **way_back.lock();
            self.busy_.reset();
            if (is_shortage(error)) return self.retry_timer_.start(limit_retry_pause);
            if (error != 0) {
                sys::log(LOG_ERR, "cannot change the limits of the cgroup {}: {}", self.path_,
                         std::generic_category().message(error));
            }
            self.set_ = to;
            self.catch_up();
        });
}

}  // namespace cgjob::keeper
