#include "cgjob/keeper/scope.hpp"

#include "cgjob/keeper/scope_unit.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/service_manager.hpp"

namespace cgjob::keeper {
namespace {

constexpr Duration scope_retry_pause = 250ms;
constexpr Duration scope_start_patience = 2min;
// The scope is empty by then, and systemd removes it when it can.
constexpr Duration scope_leave_patience = 5s;

}  // namespace

Scope::Scope(Host& host, ManagerLink& manager, AttemptId id, std::optional<int> nice)
    : host_(host),
      manager_(manager),
      id_(id),
      unit_(scope_name(id)),
      nice_(nice),
      retry_timer_(host.loop, [this] { proceed(); }) {
    manager_.watch_jobs(unit_, [this](const std::string& result) {
        if (phase_ == Phase::starting && result != "done")
            return give_up(fmt::format("its start job ended as \"{}\"; see the journal", result));
        proceed();
    });
}

Scope::~Scope() {
    manager_.unwatch_jobs(unit_);
}

JobCgroup::Parent Scope::prepare(const Tenant& tenant) {
    if (!failure_.empty()) fail(Errc::unavailable, "cannot start {}: {}", unit_, failure_);
    if (placeholder_) return jobs_;
    tenant_ = tenant;
    placeholder_.emplace(
        host_.loop,
        [this] {
            stop_suspected_ = true;
            proceed();
        },
        [this] { proceed(); });
    patience_ends_ = sys::mono_now() + scope_start_patience;
    // Long past, so that the tenant hears of it from the loop, and at once.
    retry_timer_.set(MonoTime(1us));
    return nullptr;
}

void Scope::set_nice(int nice) {
    nice_ = nice;
    weight_due_ = true;
    retry_timer_.start(0s);
}

void Scope::vacate(std::function<void()> done) {
    on_gone_ = std::move(done);
    phase_ = Phase::leaving;
    patience_ends_ = sys::mono_now() + scope_leave_patience;
    call_.reset();
    if (jobs_) host_.tasks.remove(jobs_);
    if (!placeholder_ || !placeholder_->alive()) return proceed();
    placeholder_->dismiss();
    retry_timer_.set(sys::mono_now() + scope_retry_pause);
}

void Scope::proceed() {
    retry_timer_.set(sys::mono_now() + scope_retry_pause);
    try {
        switch (phase_) {
            case Phase::starting:
                return proceed_to_start();
            case Phase::running:
                return proceed_while_running();
            case Phase::leaving:
                return proceed_to_leave();
            case Phase::gone:
                return retry_timer_.set(std::nullopt);
        }
    } catch (const Failure& failure) {
        last_trouble_ = failure.what();
    }
}

void Scope::call(const sys::Message& request, sys::Bus::Handler on_reply) {
    call_ = manager_.bus().call_async(request, [this, handler = std::move(on_reply)](sys::Message& reply) {
        call_.reset();
        const sd_bus_error* raw = sd_bus_message_get_error(reply.get());
        if (raw != nullptr) last_trouble_ = sys::BusError(*raw).what();
        if (raw == nullptr || !may_pass(sys::BusError(*raw))) handler(reply);
    });
}

void Scope::proceed_to_start() {
    if (!placeholder_->alive()) return give_up("the process that was to hold it was killed");
    if (sys::mono_now() >= patience_ends_) return give_up(last_trouble_);
    if (furnish()) {
        call_.reset();
        phase_ = Phase::running;
        return tenant_.changed();
    }
    if (call_) return;
    call(start_scope_call(manager_.bus(), id_, placeholder_->pid(), nice_), [this](sys::Message& reply) {
        if (sd_bus_message_get_error(reply.get()) != nullptr) give_up(last_trouble_);
    });
}

// False until systemd has moved the placeholder, which is the last step of a scope's start.
bool Scope::furnish() {
    const auto path = sys::Cgroup::path_of_process(placeholder_->pid());
    if (!cgroup_ && path && path->ends_with("/" + unit_)) cgroup_ = sys::Cgroup::open(*path);
    if (!cgroup_) return false;
    placeholder_->guard(*cgroup_);
    cgroup_->ensure_child("placeholder").write("cgroup.procs", std::to_string(placeholder_->pid()));
    jobs_ = make_jobs_cgroup(*cgroup_);
    host_.tasks.add(jobs_);
    return true;
}

void Scope::give_up(const std::string& why) {
    failure_ = why;
    tenant_.changed();
}

void Scope::proceed_while_running() {
    // systemd may now remove the cgroups before the kernel has told that they are empty.
    if (!placeholder_->alive()) return tenant_.changed();
    if (call_) return;
    if (stop_suspected_) {
        // At power-off every unit is stopped at once, and the job is left to the runner's stop mode.
        call(manager_.bus().new_call(sys::service_manager, "ListJobs"), [this](sys::Message& reply) {
            stop_suspected_ = false;
            if (sd_bus_message_get_error(reply.get()) != nullptr || is_stopped_alone(reply, unit_))
                tenant_.stop_requested();
        });
    } else if (weight_due_) {
        call(weigh_scope_call(manager_.bus(), unit_, *nice_), [this, sent = nice_](sys::Message& reply) {
            weight_due_ = nice_ != sent;
            if (sd_bus_message_get_error(reply.get()) != nullptr)
                sys::log(LOG_ERR, "cannot set the CPU weight of {}: {}", unit_, last_trouble_);
        });
    } else {
        retry_timer_.set(std::nullopt);
    }
}

// systemd would notice the empty scope by itself, but later, and not if it never was populated.
void Scope::proceed_to_leave() {
    if (sys::mono_now() >= patience_ends_ || (cgroup_ && !cgroup_->has("cgroup.events"))) return leave();
    if (call_) return;
    call(sys::unit_job(manager_.bus(), "StopUnit", unit_, "replace"), [this](sys::Message& reply) {
        if (sd_bus_message_get_error(reply.get()) != nullptr) leave();
    });
}

void Scope::leave() {
    phase_ = Phase::gone;
    call_.reset();
    on_gone_();
}

}  // namespace cgjob::keeper
