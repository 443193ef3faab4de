#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "cgjob/api/records.hpp"
#include "cgjob/daemon/gate.hpp"
#include "cgjob/daemon/methods.hpp"

namespace cgjob::daemon {

// The manager and job objects, and the well-known name, on one connection.
class Service {
public:
    // Throws if the name cannot be had.
    Service(sys::EventLoop& loop, sys::Bus& bus, sys::Instance instance, Parts parts);
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;

    // Takes the next step of a long call.
    void end_turn();

private:
    void add_manager();
    void add_jobs();
    void answer(const sys::Message& request);
    void postpone(Call call);
    void reply_after_commit(const Call& call, bool wrote);
    Caller current_caller();
    bool find_job(std::string_view path);
    void write_manager_property(sys::Message& reply, std::string_view name);
    // For a callback that answers at once, and so must see only what is committed. Sets `error` if it fails.
    int answer_now(sd_bus_error* error, const std::function<int()>& work);

    sys::Bus& bus_;
    Parts parts_;
    Gate gate_;
    std::map<std::string_view, const Method*> methods_;
    std::vector<api::JobProperty> job_properties_;
    std::vector<sd_bus_vtable> manager_table_;
    std::vector<sd_bus_vtable> job_table_;
    std::optional<JobRecord> found_job_;
    std::shared_ptr<Call> long_call_;
    std::deque<sys::Message> postponed_;
    sys::Timer step_timer_;
    std::vector<sys::Slot> objects_;
};

}  // namespace cgjob::daemon
