#include <set>

#include "system/support/method_rules.hpp"
#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

// Every job here is alice's.
class AccessTest : public UsersTest {
protected:
    AccessTest() { start(32, "[queues.spare]\nslots = 1\n[resources.disk]\ncount = 4"); }

    Id subject_that_is(Subject subject) const {
        Bus bus = connect("alice");
        if (subject == Subject::held) return bus.submit({"true"}, {{"hold", "yes"}}).at(0);
        const Id id = bus.submit({"sleep", subject == Subject::finished ? "0" : "1000"}).at(0);
        in_state(id, subject == Subject::finished ? "finished" : "running");
        if (subject == Subject::paused) must({"pause", str(id)});
        return id;
    }

    // What a call could change: the runner's state, the queue "spare", and the jobs from this one on.
    Json standing(Id first) const {
        Bus bus = connect();
        Json facts = Json::array({bus.property(kManagerPath, kManagerInterface, "State").at(0)});
        const Json queues = bus.call("ListQueues").at(0);
        for (const Json& queue : queues) {
            if (queue.at("name") == "spare") facts.push_back(queue);
        }
        const Json jobs = bus.call("List", "a{sv}tu", 0, first - 1, 100).at(0);
        for (const Json& job : jobs) {
            for (const char* field : {"id", "state", "reason", "attempt", "priority"})
                facts.push_back(job.value(field, Json()));
        }
        return facts;
    }

    void check_method(const std::string& method) const {
        const MethodRule& rule = method_rules().at(method);
        const std::vector<std::pair<std::string, bool>> callers = {{"carol", false},
                                                                   {"bob", rule.open_to == OpenTo::members},
                                                                   {"dora", rule.open_to == OpenTo::members},
                                                                   {"alice", rule.open_to != OpenTo::root},
                                                                   {"root", true}};
        std::optional<Id> subject;
        for (const auto& [caller, allowed] : callers) {
            SCOPED_TRACE(fmt::format("{} as {}", method, caller));
            if (!subject) subject = subject_that_is(rule.subject);
            const Json before = standing(*subject);
            Bus bus = connect(caller);
            const Reply reply = rule.call(bus, *subject);
            EXPECT_EQ(reply.error, allowed ? "" : "AccessDenied") << reply.message;
            if (allowed) {
                subject.reset();
            } else {
                EXPECT_EQ(standing(*subject), before);
            }
        }
    }
};

CGJOB_SUITE_OF(Access, AccessTest, Instance::system);

TEST_P(Access, EveryMethodHasARuleAndKeepsToIt) {
    Words methods = declared(kManagerInterface, "method");
    Words ruled;
    for (const auto& [method, rule] : method_rules()) ruled.push_back(method);
    ASSERT_THAT(ruled, UnorderedElementsAreArray(methods));

    std::erase(methods, "Shutdown");
    for (const auto& method : methods + Words{"Shutdown"}) check_method(method);
    await_stopped();
}

TEST_P(Access, EveryPropertyOfTheManagerIsForMembers) {
    const Words names = declared(kManagerInterface, "property");
    ASSERT_THAT(names, UnorderedElementsAre("State", "Status", "LastEvent", "Version"));
    const Json all = connect().properties(kManagerPath, kManagerInterface).at(0);
    for (const auto& name : names) {
        SCOPED_TRACE(name);
        for (const char* caller : {"alice", "bob", "dora", "root"})
            EXPECT_EQ(connect(caller).property(kManagerPath, kManagerInterface, name).at(0), all.at(name));
        EXPECT_EQ(connect("carol").property(kManagerPath, kManagerInterface, name).error, "AccessDenied");
    }
    EXPECT_EQ(connect("carol").properties(kManagerPath, kManagerInterface).error, "AccessDenied");
}

const Words kPublicProperties = {"Id",        "User",        "Queue",    "Batch",     "State",
                                 "Reason",    "Result",      "Attempt",  "Resources", "SubmittedAt",
                                 "StartedAt", "SignalledAt", "ExitedAt", "FinishedAt"};
const Words kPrivateProperties = {
    "Name",        "Detail",    "ExitCode",    "Signal",       "Argv",         "Cwd",
    "Cgroup",      "Pid",       "StatusText",  "Escalated",    "Leftovers",    "CpuUsec",
    "MemoryPeak",  "TasksPeak", "IoReadBytes", "IoWriteBytes", "CpuStallUsec", "MemoryStallUsec",
    "IoStallUsec", "Ready",     "Priority",    "WaitingFor",   "SlurmId",      "Node",
    "SlurmReason"};

bool reads_as_unknown(const std::string& name, const Json& value) {
    if (name == "Priority") return value == 0;
    // An unsigned number would be compared with -1 as unsigned.
    return value == Json("") || value == Json::array() || value == false || value.dump() == "-1";
}

TEST_P(Access, EveryPropertyOfAJobIsPublicOrItsOwners) {
    ASSERT_THAT(declared(kJobInterface, "property"),
                UnorderedElementsAreArray(kPublicProperties + kPrivateProperties));
    const Id running = submit_as("alice", "systemd-notify --ready --status=up; " + kForever,
                                 {"--sd-notify", "--name", "server", "--resource", "disk"});
    must({"wait", "--ready", str(running)});
    const Id waiting = submit_as("alice", "true", {"--after-ok", str(running), "--priority", "3"});
    const Id killed = submit_as("alice", kStubborn, {"--grace", "10ms"});
    await_marker("ready");
    must({"cancel", str(killed)});
    const Id failed = submit_as("alice", "exit 3");
    const Id unstarted = submit_as("alice", "true", {"--cwd", "/nowhere"});
    finished(failed);
    finished(unstarted);

    Bus root = connect();
    Bus owner = connect("alice");
    Bus member = connect("bob");
    Bus outsider = connect("carol");
    std::set<std::string> withheld;
    for (const Id id : {running, waiting, killed, failed, unstarted}) {
        const Json all_of_members = member.job_properties(id).at(0);
        EXPECT_EQ(outsider.job_properties(id).error, "AccessDenied");
        for (const auto& name : kPublicProperties + kPrivateProperties) {
            SCOPED_TRACE(fmt::format("{} of job {}", name, id));
            const auto read_by = [&](Bus& bus) { return bus.property(job_path(id), kJobInterface, name); };
            const Json whole = read_by(root).at(0);
            const Json seen = read_by(member).at(0);
            EXPECT_EQ(read_by(outsider).error, "AccessDenied");
            EXPECT_EQ(all_of_members.at(name), seen);
            // A running job's figures move between two reads.
            if (id != running || !whole.is_number()) {
                EXPECT_EQ(read_by(owner).at(0), whole);
            }
            if (std::ranges::count(kPublicProperties, name) > 0) {
                EXPECT_EQ(seen, whole);
            } else {
                EXPECT_TRUE(reads_as_unknown(name, seen)) << seen;
                if (seen != whole) withheld.insert(name);
            }
        }
    }
    EXPECT_THAT(withheld, ::testing::IsSupersetOf({"Name", "Detail", "ExitCode", "Signal", "Argv", "Cwd",
                                                   "Cgroup", "Pid", "StatusText", "Escalated", "CpuUsec",
                                                   "Ready", "Priority", "WaitingFor"}));
}

TEST_P(Access, ANegativeNiceIsRoots) {
    Bus alice = connect("alice");
    EXPECT_EQ(alice.submit({"true"}, {{"nice", "-1"}}).error, "AccessDenied");
    EXPECT_EQ(
        alice.call("SubmitGraph", "a(saaya{sv})a{sv}b", 1, "only", 1, 2, 'l', 's', 1, "nice", "s", "-1", 0, 0)
            .error,
        "AccessDenied");
    for (const Subject subject : {Subject::held, Subject::running}) {
        EXPECT_EQ(alice.call("Edit", "ta{sv}", subject_that_is(subject), 1, "nice", "s", "-1").error,
                  "AccessDenied");
    }
    EXPECT_NE(connect().submit({"true"}, {{"nice", "-1"}, {"hold", "yes"}}).error, "AccessDenied");
}

TEST_P(Access, FollowsTheGroupWithoutANewLogin) {
    EXPECT_TRUE(refused(run_as("carol", "true"), "group"));
    EXPECT_TRUE(exited(run_as("bob", "true"), 0));
    set_members("cgjob", "carol");
    EXPECT_TRUE(exited(run_as("carol", "true"), 0));
    EXPECT_TRUE(refused(run_as("bob", "true"), "group"));
}

TEST_P(Access, IsGivenByAPrimaryGroupToo) {
    output_of({{"usermod", "--gid", "cgjob", "carol"}});
    const Outcome outcome = run_as("carol", "id -gn");
    output_of({{"usermod", "--gid", "carol", "carol"}});
    EXPECT_EQ(outcome.out, "cgjob\n") << outcome;
}

TEST_P(Access, IsDeniedToAUidWithNoAccount) {
    add_guest();
    // The bus itself would not let such a uid connect.
    Bus bus = connect("guest");
    remove_guest();
    EXPECT_EQ(bus.submit({"true"}).error, "AccessDenied");
}

TEST_P(Access, IsRootsAloneWhenTheGroupIsMissing) {
    output_of({{"groupmod", "--new-name", "renamed", "cgjob"}});
    const Outcome member = run_as("alice", "true");
    const Outcome root = run_job("true");
    output_of({{"groupmod", "--new-name", "cgjob", "renamed"}});
    EXPECT_TRUE(refused(member));
    EXPECT_TRUE(exited(root, 0));
}

TEST_P(Access, OnlyRootCanOwnTheName) {
    stop();
    const Words request = {"busctl",
                           "call",
                           "org.freedesktop.DBus",
                           "/org/freedesktop/DBus",
                           "org.freedesktop.DBus",
                           "RequestName",
                           "su",
                           kBusName,
                           "0"};
    EXPECT_THAT(run(command_as("alice", request)).err, HasSubstr("Access denied"));
    EXPECT_TRUE(exited(run(command_as("root", request)), 0));
}

}  // namespace
}  // namespace cgjob::test
