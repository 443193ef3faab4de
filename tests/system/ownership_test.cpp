#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

class OwnershipTest : public UsersTest {
protected:
    OwnershipTest() { start(); }

    // Jobs 1, 2 and 3, all of the same name.
    void hold_one_each() const {
        for (const char* owner : {"alice", "root", "bob"})
            submit_as(owner, "true", {"--hold", "--name", "build"});
    }
    Json owners_listed(const std::string& caller, const Words& selectors = {}) const {
        return column(Json::parse(must_as(caller, Words{"list", "--all", "--json"} + selectors)), "user");
    }
    Json states() const { return column(all_jobs(), "state"); }
};

CGJOB_SUITE_OF(Ownership, OwnershipTest, Instance::system);

TEST_P(Ownership, LastAndSelectorsMeanOnesOwnJobs) {
    hold_one_each();
    for (const char* caller : {"alice", "root", "bob"}) {
        for (const Words& selectors :
             {Words{"last"}, {"--name", "build"}, {"--queue", "default"}, {"--state", "queued"}})
            EXPECT_EQ(owners_listed(caller, selectors), Json::array({caller})) << selectors.at(0);
        EXPECT_EQ(owners_listed(caller), Json::array({"alice", "root", "bob"}));
    }
    EXPECT_TRUE(refused(cgjob_as("dora", {"show", "last"})));

    must_as("alice", {"cancel", "last"});
    EXPECT_EQ(states(), Json::array({"finished", "queued", "queued"}));
    must({"cancel", "--all"});
    EXPECT_EQ(states(), Json::array({"finished", "finished", "queued"}));
}

TEST_P(Ownership, OwnerWidensAListingForMembersAndAnythingForRoot) {
    hold_one_each();
    EXPECT_EQ(owners_listed("bob", {"--owner", "alice"}), Json::array({"alice"}));
    EXPECT_EQ(owners_listed("bob", {"--owner", "all", "--state", "queued"}).size(), 3);
    EXPECT_EQ(owners_listed("root", {"--owner", "all", "--name", "build"}).size(), 3);
    EXPECT_TRUE(refused(cgjob_as("bob", {"list", "--owner", "all", "--name", "build"})));
    EXPECT_TRUE(refused(cgjob_as("bob", {"list", "--owner", "nobody-at-all"})));
    for (const char* owner : {"alice", "all"})
        EXPECT_TRUE(refused(cgjob_as("bob", {"cancel", "--owner", owner}))) << owner;
    EXPECT_EQ(states(), Json(3, "queued"));

    must({"cancel", "--owner", "alice"});
    EXPECT_EQ(states(), Json::array({"finished", "queued", "queued"}));
    must({"cancel", "--owner", "all"});
    EXPECT_EQ(states(), Json(3, "finished"));
}

TEST_P(Ownership, ARangeOrABatchPassesOverOthersJobs) {
    hold_one_each();
    must_as("alice", {"map", "--detach", "--hold", "--", "true"}, "x\n");
    EXPECT_TRUE(refused(cgjob_as("bob", {"cancel", "1", "3"})));
    EXPECT_EQ(connect("bob")
                  .call("CancelJobs", "a{sv}b", 1, "batch", "s", show(4).at("batch").dump().c_str(), 0)
                  .at(0),
              0);
    EXPECT_EQ(states(), Json(4, "queued"));

    must_as("bob", {"cancel", "1-4"});
    EXPECT_EQ(states(), Json::array({"queued", "queued", "finished", "queued"}));
    must({"cancel", "1-4"});
    EXPECT_EQ(states(), Json(4, "finished"));
    must_as("bob", {"clean", "1-4"});
    EXPECT_EQ(owners_listed("root"), Json::array({"alice", "root", "alice"}));
}

TEST_P(Ownership, WaitRetryAndCleanOfAllAreOfOnesOwn) {
    submit_as("alice", kForever);
    finished(submit_as("alice", "false"));
    finished(submit_as("alice", "true"));
    submit_as("bob", "true");
    EXPECT_TRUE(exited(cgjob_as("bob", {"wait", "--all"}), 0));

    const Id failed = submit_as("bob", "false");
    finished(failed);
    must_as("bob", {"retry", "--failed"});
    EXPECT_TRUE(has(finished(failed), {{"attempt", 2}}));
    EXPECT_TRUE(has(show(2), {{"attempt", 1}}));

    must({"clean", "--all"});
    must_as("bob", {"clean"});
    EXPECT_EQ(column(all_jobs(), "id"), Json::array({1, 2, 3, failed}));
    must_as("bob", {"clean", "--all"});
    EXPECT_EQ(column(all_jobs(), "id"), Json::array({1, 2, 3}));
}

TEST_P(Ownership, OnlyTheOwnerOrRootDependsOnAJob) {
    hold_one_each();
    Bus bob = connect("bob");
    for (const char* option : {"after-ok", "after-end"}) {
        EXPECT_EQ(bob.submit({"true"}, {{option, "1"}}).error, "AccessDenied");
        EXPECT_EQ(bob.call("Edit", "ta{sv}", Id{3}, 1, option, "s", "1").error, "AccessDenied");
    }
    const Id after_last = submit_as("alice", "true", {"--after-ok", "last"});
    const Id of_roots = submit("true", {"--after-ok", "1"});
    await_reason(of_roots, "dependency");
    must_as("alice", {"release", "1"});
    EXPECT_TRUE(has(finished(after_last), {{"result", "success"}}));
    EXPECT_TRUE(has(finished(of_roots), {{"result", "success"}}));
}

TEST_P(Ownership, ADependencyOnARangeDoesNotReachOthersJobs) {
    hold_one_each();
    const Reply reply = connect("bob").submit({"true"}, {{"after-ok", "1-3"}});
    must_as("bob", {"release", "3"});
    EXPECT_TRUE(has(finished(reply.at(0)), {{"result", "success"}}));
}

TEST_P(Ownership, ADependencyOnARangeMindsOnlyOnesOwnErasedFailures) {
    const auto erased_failure = [&](const std::string& owner) {
        finished(submit_as(owner, "false"));
        must_as(owner, {"clean", "--all", "--result", "failure"});
    };
    finished(submit_as("bob", "true"));
    erased_failure("alice");
    must_as("alice", {"map", "--detach", "--hold", "--", "true"}, "a\nb\n");
    EXPECT_TRUE(has(finished(submit_as("bob", "true", {"--after-ok", "1-4"})), {{"result", "success"}}));
    erased_failure("bob");
    EXPECT_TRUE(
        has(finished(submit_as("bob", "true", {"--after-ok", "1-6"})), {{"result", "dependency-failed"}}));
}

TEST_P(Ownership, ManyJobsDependOnALargeBatchAtACostThatIsNotTheirProduct) {
    must_as("alice", {"map", "--detach", "--hold", "--", "true"}, numbered_lines(200'000));
    std::string file = "defaults.after-ok = ['batch:1']\n";
    for (int job = 0; job < 5000; ++job) file += fmt::format("jobs.j{}.command = 'true'\n", job);
    must_as("alice", {"apply", "-"}, file);
    restart();
    EXPECT_TRUE(has(show(205'000), {{"reason", "dependency"}}));
}

TEST_P(Ownership, APageOfAListingReadsOnlySoMuchOfOthersCommands) {
    Bus alice = connect("alice");
    for (int job = 0; job < 20; ++job)
        alice.submit({"true", std::string(4 << 20, 'x')}, {{"hold", "yes"}}).at(0);
    EXPECT_EQ(connect("bob").call("List", "a{sv}tu", 0, Id{0}, 0).at(0).size(), 8);
    EXPECT_EQ(owners_listed("bob").size(), 20);
}

TEST_P(Ownership, NobodyEndsAnothersWaitBySpeakingForTheBus) {
    Process client =
        cgjob_in_background({"run", "--rm", "--", "sh", "-c", "echo begun; " + kUntilGo + "echo done"});
    await("the job to begin", [&] { return !client.out().empty(); });
    const std::string name =
        lines_of(shell(fmt::format("busctl --unique | awk '$2 == {} {{ print $1 }}'", client.pid())).out)
            .at(0);
    const auto forge = [&](const std::string& destination, const Words& arguments) {
        output_of(
            command_as("bob", Words{"busctl", "emit", "--destination", destination, "/org/freedesktop/DBus",
                                    "org.freedesktop.DBus", "NameOwnerChanged"} +
                                  arguments));
    };
    client.signal(SIGSTOP);
    forge(name, {"s", kBusName});
    forge(kBusName, {"sss", name, name, ""});
    go();
    finished(1);
    finished(submit("true"));
    client.signal(SIGCONT);

    const Outcome outcome = client.wait();
    EXPECT_TRUE(exited(outcome, 0));
    EXPECT_EQ(outcome.out, "begun\ndone\n");
}

TEST_P(Ownership, KeysSingletonsAndTokensArePerUser) {
    Bus alice = connect("alice");
    Bus bob = connect("bob");
    for (const std::string option : {"key", "singleton", "token"}) {
        SCOPED_TRACE(option);
        const std::map<std::string, std::string> options = {{option, "nightly"}, {"hold", "yes"}};
        const Id first = alice.submit({"true"}, options).at(0);
        EXPECT_EQ(bob.submit({"true"}, options).at(0), first + 1);
        const Reply again = bob.submit({"true"}, options);
        if (option == "singleton") {
            EXPECT_EQ(again.error, "SingletonBusy");
        } else {
            EXPECT_EQ(again.at(0), first + 1);
        }
    }
}

TEST_P(Ownership, StaysWithTheSubmitterWhenRootEditsOrRetries) {
    const Id id = submit_as("alice", "id -un", {"--hold"});
    must({"edit", str(id), "--name", "renamed"});
    must({"release", str(id)});
    finished(id);
    restart();
    must({"retry", str(id)});
    EXPECT_TRUE(has(finished(id), {{"user", "alice"}, {"attempt", 2}}));
    EXPECT_EQ(must_as("alice", {"log", "--attempt", "1", str(id)}), "alice\n");
    EXPECT_EQ(must_as("alice", {"log", str(id)}), "alice\n");
}

}  // namespace
}  // namespace cgjob::test
