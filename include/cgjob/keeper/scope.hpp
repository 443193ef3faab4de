#pragma once

#include <optional>
#include <string>

#include "cgjob/keeper/host.hpp"
#include "cgjob/keeper/manager_link.hpp"
#include "cgjob/keeper/placeholder.hpp"
#include "cgjob/keeper/site.hpp"

namespace cgjob::keeper {

// An attempt's transient scope, delegated to the keeper:
//
//   cgjob-43-1.scope
//   ├─placeholder
//   └─jobs             its share of the tasks
//     └─job-43.1
//
// Any call or signal may be lost with the bus, so each step is tried again until the cgroups show it done.
class Scope final : public Site {
public:
    Scope(Host& host, ManagerLink& manager, AttemptId id, std::optional<int> nice);
    ~Scope() override;

    JobCgroup::Parent prepare(const Tenant& tenant) override;
    void set_nice(int nice) override;
    void vacate(std::function<void()> done) override;

private:
    enum class Phase { starting, running, leaving, gone };

    void proceed();
    void proceed_to_start();
    void proceed_while_running();
    void proceed_to_leave();
    bool furnish();
    void give_up(const std::string& why);
    void leave();
    void call(const sys::Message& request, sys::Bus::Handler on_reply);

    Host& host_;
    ManagerLink& manager_;
    AttemptId id_;
    std::string unit_;
    std::optional<int> nice_;
    Tenant tenant_;
    std::function<void()> on_gone_;

    Phase phase_ = Phase::starting;
    MonoTime patience_ends_;
    sys::Timer retry_timer_;
    sys::Slot call_;  // one at a time
    std::string last_trouble_ = "systemd does not answer";
    std::string failure_;
    bool stop_suspected_ = false;
    bool weight_due_ = false;

    std::optional<Placeholder> placeholder_;
    std::optional<sys::Cgroup> cgroup_;
    JobCgroup::Parent jobs_;
};

}  // namespace cgjob::keeper
