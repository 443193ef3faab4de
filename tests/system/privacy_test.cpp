#include "system/support/method_rules.hpp"
#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

class PrivacyTest : public UsersTest {
protected:
    // Jobs of alice's in each state, in which every text that she chose begins with "secret-".
    std::vector<Id> submit_secrets() const {
        fs::create_directory(marker("secret-folder"));
        write_file(marker("secret-input"), "");
        const Words options = {"--name",     "secret-name",          "--cwd", marker("secret-folder"),
                               "--stdin",    marker("secret-input"), "--env", "A=secret-variable",
                               "--sd-notify"};
        const std::string speak =
            ": secret-command; echo secret-output; systemd-notify --ready --status=secret-status; ";
        const Id ended = submit_as("alice", speak + "exit 1", options + Words{"--key", "secret-key"});
        const Id running =
            submit_as("alice", speak + kForever, options + Words{"--singleton", "secret-singleton"});
        const Id scoped = submit_as("alice", speak + kForever, options + Words{"--scope"});
        const Id waiting = submit_as("alice", speak, options + Words{"--after-ok", str(running)});
        const Id doomed = submit_as("alice", speak, options + Words{"--after-ok", str(ended)});
        const Id unstarted = connect("alice").submit({"secret-program"}).at(0);
        must({"wait", "--ready", str(running), str(scoped)});
        for (const Id id : {ended, doomed, unstarted}) finished(id);
        return {ended, running, scoped, waiting, doomed, unstarted};
    }

    // All that the caller is told of these jobs, by replies, errors and properties.
    std::string told_to(const std::string& caller, const std::vector<Id>& ids) const {
        Bus bus = connect(caller);
        std::string told;
        const auto note = [&](const Reply& reply) {
            told += reply.values.dump(-1, ' ', true, Json::error_handler_t::replace) + reply.message + '\n';
        };
        for (const auto& method : declared(kManagerInterface, "method")) {
            const MethodRule& rule = method_rules().at(method);
            // The owner only reads, as her other calls would succeed.
            if (caller == "alice" && rule.open_to != OpenTo::members && method != "OpenOutput") continue;
            for (const Id id : ids) note(rule.call(bus, id));
        }
        note(bus.properties(kManagerPath, kManagerInterface));
        note(bus.call("List", "a{sv}tu", 0, Id{0}, 1000));
        note(bus.call("List", "a{sv}tu", 1, "owner", "s", "all", Id{0}, 1000));
        for (const Id id : ids) {
            note(bus.job_properties(id));
            note(bus.submit({"true"}, {{"after-ok", str(id)}}));
        }
        return told;
    }
};

CGJOB_SUITE_OF(Privacy, PrivacyTest, Instance::system);

TEST_P(Privacy, NoMethodOrPropertyTellsAnothersSecrets) {
    start(8, "[queues.spare]\non-idle = \"echo secret-setting\"");
    const auto ids = submit_secrets();
    EXPECT_THAT(told_to("bob", ids), AllOf(HasSubstr("alice"), Not(HasSubstr("secret-"))));
    EXPECT_THAT(told_to("carol", ids), AllOf(Not(HasSubstr("alice")), Not(HasSubstr("secret-"))));

    const std::string own = told_to("alice", ids);
    for (const char* secret : {"name", "command", "folder", "status", "output", "program"})
        EXPECT_THAT(own, HasSubstr(fmt::format("secret-{}", secret)));
    EXPECT_THAT(own, AllOf(Not(HasSubstr("secret-variable")), Not(HasSubstr("secret-setting"))));
    EXPECT_THAT(connect().call("ListQueues").values.dump(), HasSubstr("secret-setting"));
}

TEST_P(Privacy, NoSignalUnitOrJournalEntryHasThem) {
    start(8);
    Bus listener = connect("carol");
    listener.subscribe();
    Bus watcher = connect("alice");
    const auto ids = submit_secrets();
    watcher.call("Watch", "a{sv}", 0).at(0);

    const std::string units = output_of(command_as("carol", {"systemctl", "show", "cgjob*"}));
    EXPECT_THAT(units, AllOf(HasSubstr(fmt::format("Description=cgjob job {}", ids.at(2))),
                             Not(HasSubstr("secret-"))));
    EXPECT_THAT(must_as("alice", {"events", "--no-follow", "--json"}), HasSubstr("secret-status"));
    EXPECT_THAT(must({"events", "--no-follow", "--json"}), HasSubstr("secret-status"));

    must_as("alice", {"cancel", "--all"});
    stop();
    await("the last signal", [&] { return !listener.signals("Stopped").empty(); });
    EXPECT_THAT(listener.signals("Events").dump(), HasSubstr("\"status\""));
    for (const auto& signal : declared(kManagerInterface, "signal"))
        EXPECT_THAT(listener.signals(signal).dump(), Not(HasSubstr("secret-"))) << signal;
    const Words entries = journal({"--output=export"});
    EXPECT_THAT(entries, Contains("CGJOB_RESULT=spawn-failed"));
    EXPECT_THAT(entries, Each(Not(HasSubstr("secret-"))));
}

TEST_P(Privacy, TheClientShowsThatAnothersJobExistsAndNoMore) {
    start(8, "[resources.disk]\ncount = 1");
    const auto ids = submit_secrets();
    const Id id = submit_as("alice", kForever, {"--resource", "disk", "--name", "secret-name"});
    in_state(id, "running");
    EXPECT_TRUE(has(Json::parse(must_as("bob", {"show", "--json", str(id)})),
                    {{"user", "alice"},
                     {"queue", "default"},
                     {"state", "running"},
                     {"resources", show(id).at("resources")},
                     {"name", nullptr},
                     {"argv", Json::array()},
                     {"pid", nullptr}}));
    for (const Words& arguments : {Words{"list"}, {"list", "--all", "--json"}, {"show", str(ids.at(1))}})
        EXPECT_THAT(must_as("bob", arguments), AllOf(HasSubstr("alice"), Not(HasSubstr("secret-"))));
    for (const Words& arguments : {Words{"log"}, {"log", "-f"}, {"wait"}})
        EXPECT_TRUE(refused(cgjob_as("bob", arguments + Words{str(ids.at(0))}))) << arguments.at(0);
}

TEST_P(Privacy, ANameCannotBeGuessedWithASelector) {
    start();
    const Id id = submit_as("alice", "true", {"--hold", "--name", "payroll"});
    Bus bob = connect("bob");
    const auto answer_to = [&](const char* name, const char* key, const std::string& value) {
        const Reply reply =
            bob.call("List", "a{sv}tu", 2, "name", "s", name, key, "s", value.c_str(), Id{0}, 100);
        return Json::array({reply.error, reply.values});
    };
    for (const auto& [key, value] : {std::pair<const char*, std::string>{"ids", str(id)},
                                     {"ids", "1-9"},
                                     {"owner", "all"},
                                     {"owner", "alice"},
                                     {"queue", "default"}}) {
        EXPECT_EQ(answer_to("payroll", key, value), answer_to("wrong", key, value)) << key << " " << value;
    }
}

TEST_P(Privacy, OutputOfOnesOwnJobBringsNoOthersWithIt) {
    start();
    const Id own = submit_as("bob", "echo mine");
    const Id other = submit_as("alice", "echo secret-output");
    finished(own);
    finished(other);
    const Reply reply = connect("bob").call("OpenOutputs", "at", 2, own, other);
    EXPECT_EQ(reply.error, "AccessDenied");
    EXPECT_NE(run(command_as("bob", {"ls", state_folder()})).status, 0);
}

}  // namespace
}  // namespace cgjob::test
