#include "cgjob/daemon/service.hpp"

#include "cgjob/api/names.hpp"
#include "cgjob/daemon/job_view.hpp"
#include "cgjob/daemon/status.hpp"
#include "cgjob/sys/barrier.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::daemon {
namespace {

// Each holds a message of up to 32 MiB.
constexpr std::size_t most_postponed_calls = 64;

// A refusal is the caller's to hear. A damaged store ends the daemon.
std::optional<Error> refusal_of(Engine& engine, const std::function<void()>& work) {
    try {
        return engine.guarded(work);
    } catch (const Failure& failure) {
        if (failure.code() == Errc::bad_store) throw;
        return failure.error();
    }
}

void send_error(const sys::Message& request, const Error& error) {
    if (sd_bus_is_open(sd_bus_message_get_bus(request.get())) > 0) {
        request.make_error(api::error_name(error.code), error.message).send();
    }
}

}  // namespace

Service::Service(sys::EventLoop& loop, sys::Bus& bus, sys::Instance instance, Parts parts)
    : bus_(bus),
      parts_(parts),
      gate_(instance),
      job_properties_(api::job_properties()),
      step_timer_(loop, [] {}) {
    add_manager();
    add_jobs();
    const int status = sd_bus_request_name(bus.get(), api::manager.service, 0);
    if (status == -EEXIST)
        fail(Errc::unavailable, "another runner already has the name {}", api::manager.service);
    sys::check_sd(status, "take the bus name (is the bus policy org.cgjob.Runner1.conf installed?)");
}

void Service::add_manager() {
    const sd_bus_message_handler_t called = [](sd_bus_message* request, void* self, sd_bus_error*) {
        sys::behind_barrier([&] { static_cast<Service*>(self)->answer(sys::Message(request)); });
        return 1;
    };
    const sd_bus_property_get_t asked = [](sd_bus*, const char*, const char*, const char* name,
                                           sd_bus_message* raw, void* userdata, sd_bus_error* error) {
        auto* self = static_cast<Service*>(userdata);
        return self->answer_now(error, [&] {
            sys::Message reply(raw);
            self->write_manager_property(reply, name);
            return 1;
        });
    };
    manager_table_ = {SD_BUS_VTABLE_START(0),
                      SD_BUS_PROPERTY("State", "s", asked, 0, 0),
                      SD_BUS_PROPERTY("Status", "s", asked, 0, 0),
                      SD_BUS_PROPERTY("LastEvent", "t", asked, 0, 0),
                      SD_BUS_PROPERTY("Version", "s", asked, 0, SD_BUS_VTABLE_PROPERTY_CONST),
                      SD_BUS_SIGNAL_WITH_NAMES("Events", "a(tttussss)", "events\0", 0),
                      SD_BUS_SIGNAL_WITH_NAMES("OutputGrew", "at", "ids\0", 0),
                      SD_BUS_SIGNAL("Stopped", "", 0)};
    for (const auto group :
         {submit_methods(), read_methods(), job_methods(), queue_methods(), control_methods()}) {
        for (const Method& method : group) {
            methods_[method.name] = &method;
            // The gate decides, where sd-bus would ask the bus again at every call.
            manager_table_.push_back(
                SD_BUS_METHOD(method.name, method.in, method.out, called, SD_BUS_VTABLE_UNPRIVILEGED));
            manager_table_.back().x.method.names = method.argument_names;
        }
    }
    manager_table_.push_back(SD_BUS_VTABLE_END);
    sd_bus_slot* slot = nullptr;
    sys::check_sd(sd_bus_add_object_vtable(bus_.get(), &slot, api::manager.path, api::manager.interface,
                                           manager_table_.data(), this),
                  "put the manager on the bus");
    objects_.emplace_back(slot);
}

void Service::add_jobs() {
    const sd_bus_object_find_t find = [](sd_bus*, const char* path, const char*, void* userdata, void** found,
                                         sd_bus_error* error) {
        auto* self = static_cast<Service*>(userdata);
        *found = &self->found_job_;
        return self->answer_now(error, [&] { return self->find_job(path) ? 1 : 0; });
    };
    const sd_bus_property_get_t asked = [](sd_bus*, const char*, const char*, const char* name,
                                           sd_bus_message* raw, void* found, sd_bus_error*) {
        return sys::behind_barrier([&] {
            sys::Message reply(raw);
            api::write_job_property(reply, static_cast<std::optional<JobRecord>*>(found)->value(), name);
        });
    };
    job_table_ = {SD_BUS_VTABLE_START(0)};
    for (const auto& [name, signature] : job_properties_) {
        job_table_.push_back(SD_BUS_PROPERTY(name.c_str(), signature.c_str(), asked, 0, 0));
    }
    job_table_.push_back(SD_BUS_VTABLE_END);
    sd_bus_slot* slot = nullptr;
    sys::check_sd(sd_bus_add_fallback_vtable(bus_.get(), &slot, api::job_path_prefix, api::job_interface,
                                             job_table_.data(), find, this),
                  "put the jobs on the bus");
    objects_.emplace_back(slot);
}

void Service::answer(const sys::Message& request) {
    Engine& engine = parts_.engine;
    engine.keeper().catch_up();
    const std::int64_t changes_before = engine.store().database().changes();
    Call call{parts_, bus_, request};
    const auto refusal = refusal_of(engine, [&] {
        const Method& method = *methods_.at(sd_bus_message_get_member(request.get()));
        call.caller = gate_.identify(request);
        must(authorize(call.caller, method.right));
        call.reply = request.make_reply();
        method.run(call);
    });
    if (refusal) return send_error(request, *refusal);
    if (call.rest) return postpone(std::move(call));
    reply_after_commit(call, engine.store().database().changes() != changes_before);
}

void Service::postpone(Call call) {
    if (!long_call_) {
        long_call_ = std::make_shared<Call>(std::move(call));
    } else if (postponed_.size() < most_postponed_calls) {
        postponed_.push_back(call.request);
    } else {
        send_error(call.request, {Errc::unavailable, "many large batches are being stored; try again"});
    }
}

void Service::end_turn() {
    while (!long_call_ && !postponed_.empty()) {
        const sys::Message request = std::move(postponed_.front());
        postponed_.pop_front();
        sd_bus_message_rewind(request.get(), 1);
        answer(request);
    }
    if (!long_call_) return;
    step_timer_.set(MonoTime{});
    const auto call = std::move(long_call_);
    bool done = false;
    if (const auto refusal = refusal_of(parts_.engine, [&] { done = call->rest(*call); }))
        return send_error(call->request, *refusal);
    if (done) return reply_after_commit(*call, true);
    long_call_ = call;
    parts_.engine.after_commit([waiting = std::weak_ptr(call), this](const Error* failure) {
        if (failure == nullptr || waiting.expired()) return;
        send_error(std::exchange(long_call_, nullptr)->request, *failure);
    });
}

void Service::reply_after_commit(const Call& call, bool wrote) {
    parts_.engine.after_commit([request = call.request, reply = call.reply, wrote](const Error* failure) {
        if (failure == nullptr) return reply.send();
        // A reply that only told of others' changes is worth asking for again.
        send_error(request, wrote ? *failure : Error{Errc::unavailable, failure->message});
    });
}

int Service::answer_now(sd_bus_error* error, const std::function<int()>& work) {
    int status = -EIO;
    sys::behind_barrier([&] {
        const auto refusal = refusal_of(parts_.engine, [&] {
            must(authorize(current_caller(), Right::use));
            parts_.engine.keeper().catch_up();
            parts_.engine.settle();
            status = work();
        });
        if (refusal)
            status = sd_bus_error_set(error, api::error_name(refusal->code).c_str(),
                                      sys::bus_text(refusal->message).c_str());
    });
    return status;
}

Caller Service::current_caller() {
    return gate_.identify(sys::Message(sd_bus_get_current_message(bus_.get())));
}

bool Service::find_job(std::string_view path) {
    path.remove_prefix(std::min(path.size(), std::string_view(api::job_path_prefix).size() + 1));
    const auto id = parse_integer(path, 1, max_job_id.value);
    found_job_ = id ? view_job(parts_.engine, JobId{static_cast<std::uint64_t>(*id)}) : std::nullopt;
    if (found_job_) found_job_ = as_seen_by(current_caller(), std::move(*found_job_));
    return found_job_.has_value();
}

void Service::write_manager_property(sys::Message& reply, std::string_view name) {
    if (name == "State") reply.write(std::string(parts_.engine.lifecycle().name()));
    if (name == "Status") reply.write(status_line(parts_.engine, parts_.config));
    if (name == "LastEvent") reply.write(parts_.engine.last_committed_event());
    if (name == "Version") reply.write(std::string(CGJOB_VERSION));
}

}  // namespace cgjob::daemon
