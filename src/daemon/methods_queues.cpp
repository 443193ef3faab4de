#include "cgjob/api/options.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/daemon/machine.hpp"
#include "cgjob/daemon/methods.hpp"

namespace cgjob::daemon {
namespace {

std::string read_known_queue(Call& call) {
    auto name = call.request.read<std::string>();
    must(call.engine.runner().scheduler().check_queue(name));
    return name;
}

// What the queue's settings would be, with these stored.
QueueSettings checked_settings(Call& call, const std::string& name, const OptionTexts& stored) {
    const OptionTexts texts =
        merge_queues(call.config.current().queues, {{name, stored}}, usable_cpus()).at(name);
    must(check_executor(texts));
    return must(resolve_options(queue_options(), texts));
}

void change_queue(Call& call, const std::string& name, const std::function<void(OptionTexts&)>& change) {
    OptionTexts stored = call.engine.store().queues()[name];
    change(stored);
    call.engine.store().set_queue(name, stored);
    call.engine.apply_config();
}

void set_queue(Call& call) {
    const std::string name = must(parse_queue_name(call.request.read<std::string>()));
    const OptionTexts given = api::read_options(call.request, queue_options());
    const Queues& queues = call.engine.runner().scheduler().queues();
    if (!queues.contains(name)) must(capacity::check(queues.size() + 1, capacity::queues, "queues"));
    must(capacity::check(size_of(given), capacity::option_bytes, "bytes in a queue's settings"));
    const QueueSettings settings = must(resolve_options(queue_options(), given));
    if (settings.heeds_pressure()) must(read_pressure());
    const JobOptions defaults = must(resolve_options(job_options(), settings.defaults));
    change_queue(call, name, [&](OptionTexts& stored) {
        for (const auto& [option, words] : given) stored[option] = words;
        if (checked_settings(call, name, stored).runs_on_cluster()) return;
        must(check_enforceable(defaults.limits, defaults.scope, call.engine.abilities()));
        must(check_demand(call.engine.runner().scheduler().resources(), demand_of(defaults)));
    });
}

void reset_queue(Call& call) {
    const std::string name = read_known_queue(call);
    const auto options = call.request.read<std::vector<std::string>>();
    for (const auto& option : options) must(find_option(queue_options(), option));
    if (options.empty()) {
        call.engine.store().forget_queue(name);
        return call.engine.apply_config();
    }
    change_queue(call, name, [&](OptionTexts& stored) {
        for (const auto& option : options) stored.erase(option);
        checked_settings(call, name, stored);
    });
}

void pause_queue(Call& call) {
    const std::string name = read_known_queue(call);
    const bool freeze = call.request.read<bool>();
    if (freeze) call.engine.require_keeper();
    call.engine.recall_offers();
    change_queue(call, name, [&](OptionTexts& stored) {
        stored["paused"] = {"true"};
        if (!freeze) return;
        stored["freeze"] = {"true"};
        checked_settings(call, name, stored);
    });
    if (!freeze) return;
    // Also if it was frozen before, since jobs may have been resumed one by one.
    for (const auto& [job, attempt] : call.engine.runner().active()) {
        if (attempt.ticket.queue == name) call.engine.step(event::Freeze{job, true});
    }
}

void resume_queue(Call& call) {
    const std::string name = read_known_queue(call);
    if (call.engine.runner().scheduler().settings(name).freeze) call.engine.require_keeper();
    const QueueTexts& configured = call.config.current().queues;
    change_queue(call, name, [&](OptionTexts& stored) {
        stored.erase("freeze");
        stored.erase("paused");
        // A stored "false" would also overrule a pause that the config is given later.
        if (configured.contains(name) && configured.at(name).contains("paused")) stored["paused"] = {"false"};
    });
}

void list_queues(Call& call) {
    auto loads = call.engine.runner().scheduler().loads();
    QueueTexts texts =
        merge_queues(call.config.current().queues, call.engine.store().queues(), usable_cpus());
    // Root's scripts and defaults are root's own.
    if (!authorize(call.caller, Right::administer)) texts.clear();
    for (QueueLoad& queue : loads) {
        for (const auto& [option, words] : texts[queue.name]) {
            if (option == "slots" || option == "paused") continue;
            for (const auto& word : words) {
                queue.settings.push_back(
                    fmt::format("{}={}", option, option == "env" ? word.substr(0, word.find('=')) : word));
            }
        }
    }
    call.reply.write(loads);
}

void list_resources(Call& call) {
    const Resources& resources = call.engine.runner().scheduler().resources();
    std::map<std::string_view, std::uint64_t> held;
    for (const auto& [job, attempt] : call.engine.runner().active()) {
        for (const Holding& holding : attempt.holdings) {
            const auto resource = resources.find(holding.resource);
            if (resource == resources.end()) continue;
            // An item that is held whole has more than all of its shares.
            held[resource->first] +=
                holding.item.empty() ? holding.shares : std::min(holding.shares, resource->second.shares);
        }
    }
    std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t>> loads;
    for (const auto& [name, resource] : resources)
        loads.emplace_back(name, held[name], resource.count + resource.items.size() * resource.shares);
    call.reply.write(loads);
}

constexpr Method queue_method_rows[] = {
    {"SetQueue", "sa{sv}", "", "name\0settings\0", Right::administer, set_queue},
    {"ResetQueue", "sas", "", "name\0settings\0", Right::administer, reset_queue},
    {"PauseQueue", "sb", "", "name\0freeze\0", Right::administer, pause_queue},
    {"ResumeQueue", "s", "", "name\0", Right::administer, resume_queue},
    {"ListQueues", "", "aa{sv}", "queues\0", Right::use, list_queues},
    {"ListResources", "", "a(stt)", "resources\0", Right::use, list_resources},
};

}  // namespace

std::span<const Method> queue_methods() {
    return queue_method_rows;
}

}  // namespace cgjob::daemon
