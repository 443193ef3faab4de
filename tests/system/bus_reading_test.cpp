#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(BusReading, Instance::system);

TEST_P(BusReading, ListGivesEveryJobOnceInPages) {
    start();
    must({"map", "--", "true"}, numbered_lines(25));
    Bus bus = connect();
    std::string ids;
    Id after = 0;
    do {
        const Reply page = bus.call("List", "a{sv}tu", 0, after, 10);
        EXPECT_LE(page.at(0).size(), 10);
        for (const Json& job : page.at(0)) ids += job.at("id").dump() + '\n';
        after = page.at(1);
    } while (after != 0 && ids.size() < 1000);
    EXPECT_EQ(ids, numbered_lines(25));
}

TEST_P(BusReading, AListingLargerThanOneMessageStillArrives) {
    start(1);
    submit_running(kForever);
    // 40 MB of arguments, where the system bus takes 32 MiB a message.
    must({"map", "--detach", "--", "echo", std::string(100'000, 'x') + "{}"}, numbered_lines(400));
    EXPECT_EQ(shell("cgjob list --all --json | grep -o xxx400 | wc -l", 6 * patience()).out, "1\n");
}

TEST_P(BusReading, EventsGoOnFromAListingsCursor) {
    start();
    const Id id = submit_running(kUntilGo);
    Bus bus = connect();
    const Id cursor = bus.call("List", "a{sv}tu", 0, Id{0}, 10).at(2);
    EXPECT_EQ(bus.call("GetEvents", "tu", cursor, 10).at(0), Json::array());

    go();
    finished(id);
    restart();
    const Json events = bus.call("GetEvents", "tu", cursor, 10).at(0);
    ASSERT_EQ(events.size(), 1);
    const Json& event = events.at(0);
    EXPECT_EQ(event, Json({cursor + 1, event.at(1), id, 1, "finished", "finished", "success", event.at(7)}));
}

TEST_P(BusReading, OverviewCountsAllAndListsFew) {
    start(1);
    finished(submit("false"));
    submit_running(kForever);
    must({"map", "--detach", "--", "true"}, numbered_lines(30));
    const Reply overview = connect().call("Overview", "u", 5);
    EXPECT_EQ(overview.at(0).size(), 5);
    EXPECT_TRUE(has(overview.at(1), {{"finished", 1}, {"failure", 1}, {"running", 1}, {"queued", 30}}));
}

TEST_P(BusReading, AWatchedJobAnnouncesOutputAndIsNotRemoved) {
    start();
    const Id id = submit_running(kUntilGo + "echo grown; " + kForever);
    Bus bus = connect();
    bus.subscribe();
    EXPECT_EQ(bus.call("Watch", "a{sv}", 1, "ids", "as", 1, "1").at(1), Json::parse("[[1, 1]]"));
    go();
    ASSERT_TRUE(eventually([&] { return !bus.signals("OutputGrew").empty(); }));
    const Reply partial = bus.call("OpenOutput", "tu", id, 0);
    EXPECT_THAT(partial.at(0).get<std::string>(), HasSubstr("grown\n"));
    EXPECT_EQ(partial.at(1), false);

    must({"cancel", str(id)});
    must({"clean", "--all"});
    EXPECT_EQ(bus.call("OpenOutput", "tu", id, 0).at(1), true);
    EXPECT_EQ(bus.call("Unwatch").error, "");
    must({"clean", "--all"});
    EXPECT_EQ(all_jobs(), Json::array());
}

CGJOB_SUITE(BadClients, Instance::system, Instance::standalone);

TEST_P(BadClients, ThatVanishMidCallLeaveNothingBehind) {
    start();
    finished(submit("seq 50000"));
    const pid_t daemon = daemon_pid();
    must({"log", "1"});
    const long fds = open_fd_count(daemon);

    for (int client = 0; client < 200; ++client) {
        Bus bus = connect();
        bus.send("Watch", "a{sv}", 1, "ids", "as", 1, "1");
        bus.send("OpenOutput", "tu", Id{1}, 0);
    }
    // Only a job that nobody watches can be cleaned.
    EXPECT_TRUE(eventually([&] {
        must({"clean", "1"});
        return all_jobs().empty();
    }));
    EXPECT_EQ(daemon_pid(), daemon);
    EXPECT_TRUE(eventually([&] { return open_fd_count(daemon) <= fds; }));
}

TEST_P(BadClients, ThatStopReadingHoldUpNobody) {
    start();
    Process stopped =
        cgjob_in_background({"run", "--", "sh", "-c", ": >ready; " + kUntilGo + "head -c 50M /dev/zero"});
    await_marker("ready");
    stopped.signal(SIGSTOP);
    const long memory = peak_memory_kib(daemon_pid());
    Bus deaf = connect();
    deaf.subscribe();
    for (int call = 0; call < 1000; ++call) deaf.send("Overview", "u", 20);

    go();
    EXPECT_TRUE(has(finished(1), {{"result", "success"}}));
    EXPECT_TRUE(exited(cgjob({"map", "--", "true"}, numbered_lines(300)), 0));
    EXPECT_LT(peak_memory_kib(daemon_pid()) - memory, 16 << 10);

    stopped.signal(SIGCONT);
    EXPECT_EQ(stopped.wait().out.size(), 50 << 20);
}

}  // namespace
}  // namespace cgjob::test
