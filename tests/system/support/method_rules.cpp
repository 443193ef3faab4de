#include "system/support/method_rules.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <regex>

#include "system/support/files.hpp"

namespace cgjob::test {
namespace {

using MethodCall = decltype(MethodRule::call);

template <typename... Arguments>
MethodCall with_arguments(const char* method, const char* signature = "", Arguments... arguments) {
    return [=](Bus& bus, Id) { return bus.call(method, signature, arguments...); };
}

template <typename... Rest>
MethodCall with_id(const char* method, const char* signature, Rest... rest) {
    return [=](Bus& bus, Id id) { return bus.call(method, signature, id, rest...); };
}

template <typename... Rest>
MethodCall with_selector(const char* method, const char* signature = "a{sv}", Rest... rest) {
    return [=](Bus& bus, Id id) { return bus.call(method, signature, 1, "ids", "at", 1, id, rest...); };
}

Reply submit_map_of_one(Bus& bus, Id /*subject*/) {
    const int inputs = memfd_create("inputs", MFD_CLOEXEC);
    if (write(inputs, "x", 2) != 2) throw std::runtime_error("cannot write a memfd");
    Reply reply = bus.call("SubmitMap", "aayha{sv}", 1, 2, 'l', 's', inputs, 1, "hold", "b", 1);
    close(inputs);
    return reply;
}

}  // namespace

const std::map<std::string, MethodRule>& method_rules() {
    using enum OpenTo;
    using enum Subject;
    constexpr std::uint64_t from_start = 0;
    static const std::map<std::string, MethodRule> rules = {
        {"Submit", {members, held, with_arguments("Submit", "asa{sv}", 1, "ls", 1, "hold", "b", 1)}},
        {"SubmitBytes",
         {members, held, with_arguments("SubmitBytes", "aaya{sv}", 1, 2, 'l', 's', 1, "hold", "b", 1)}},
        {"SubmitBatch",
         {members, held, with_arguments("SubmitBatch", "aasa{sv}", 1, 1, "ls", 1, "hold", "b", 1)}},
        {"SubmitMap", {members, held, submit_map_of_one}},
        {"SubmitGraph",
         {members, held,
          with_arguments("SubmitGraph", "a(saaya{sv})a{sv}b", 1, "only", 1, 2, 'l', 's', 0, 1, "hold", "b", 1,
                         0)}},
        {"Get", {members, held, with_id("Get", "t")}},
        {"GetAttempt", {members, finished, with_id("GetAttempt", "tu", 1)}},
        {"List", {members, held, with_selector("List", "a{sv}tu", from_start, 100)}},
        {"Overview", {members, held, with_arguments("Overview", "u", 100)}},
        {"GetEvents", {members, held, with_arguments("GetEvents", "tu", from_start, 1000)}},
        {"ListQueues", {members, held, with_arguments("ListQueues")}},
        {"ListResources", {members, held, with_arguments("ListResources")}},
        {"Unwatch", {members, held, with_arguments("Unwatch")}},

        {"GetOptions", {owner, held, with_id("GetOptions", "t")}},
        {"Watch", {owner, held, with_selector("Watch")}},
        {"OpenOutput", {owner, finished, with_id("OpenOutput", "tu", 0)}},
        {"OpenOutputs",
         {owner, finished, [](Bus& bus, Id id) { return bus.call("OpenOutputs", "at", 1, id); }}},
        {"Cancel", {owner, held, with_id("Cancel", "t")}},
        {"CancelJobs", {owner, held, with_selector("CancelJobs", "a{sv}b", 0)}},
        {"PauseJobs", {owner, running, with_selector("PauseJobs")}},
        {"ResumeJobs", {owner, paused, with_selector("ResumeJobs")}},
        {"SignalJobs", {owner, running, with_selector("SignalJobs", "a{sv}sb", "KILL", 0)}},
        {"HoldJobs", {owner, held, with_selector("HoldJobs")}},
        {"ReleaseJobs", {owner, held, with_selector("ReleaseJobs")}},
        {"RetryJobs", {owner, finished, with_selector("RetryJobs")}},
        {"Edit", {owner, held, with_id("Edit", "ta{sv}", 1, "priority", "s", "7")}},
        {"Clean", {owner, finished, with_selector("Clean", "a{sv}t", from_start)}},

        {"SetQueue", {root, held, with_arguments("SetQueue", "sa{sv}", "spare", 1, "slots", "s", "7")}},
        {"ResetQueue", {root, held, with_arguments("ResetQueue", "sas", "spare", 0)}},
        {"PauseQueue", {root, held, with_arguments("PauseQueue", "sb", "spare", 0)}},
        {"ResumeQueue", {root, held, with_arguments("ResumeQueue", "s", "spare")}},
        {"Reload", {root, held, with_arguments("Reload")}},
        {"Shutdown", {root, held, with_arguments("Shutdown", "s", "interrupt")}},
    };
    return rules;
}

Words declared(const std::string& interface, const std::string& kind) {
    const std::string xml = read_file(fmt::format("{}/dbus/{}.xml", CGJOB_SOURCE_DIR, interface));
    const std::regex member(fmt::format(R"re(<{}\b[^>]*\bname="([^"]*)")re", kind));
    Words names;
    for (std::sregex_iterator found(xml.begin(), xml.end(), member), end; found != end; ++found)
        names.push_back(found->str(1));
    if (names.empty()) throw std::runtime_error(fmt::format("{} declares no {}", interface, kind));
    return names;
}

}  // namespace cgjob::test
