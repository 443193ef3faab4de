#include <regex>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

// The members of one interface, a line each, with every argument: a form that order and spacing
// of attributes cannot change.
Words interface_members(const std::string& xml, const std::string& interface) {
    const auto begin = xml.find("<interface name=\"" + interface + "\"");
    if (begin == std::string::npos) return {};
    const std::string body = xml.substr(begin, xml.find("</interface>", begin) - begin);

    const std::regex element("<(method|signal|property|arg) ([^>]*)>");
    Words members;
    for (std::sregex_iterator found(body.begin(), body.end(), element), end; found != end; ++found) {
        const std::string kind = found->str(1);
        const std::string attributes = found->str(2);
        if (kind != "arg") members.push_back(kind);
        for (const char* name : {"name", "type", "direction", "access"}) {
            std::smatch value;
            if (std::regex_search(attributes, value,
                                  std::regex(fmt::format(R"re(\b{}="([^"]*)")re", name)))) {
                members.back() += " " + value.str(1);
            }
        }
    }
    return members;
}

CGJOB_SUITE(Busctl, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Busctl, SubmitsReadsAndCancelsAsDocumented) {
    start();
    const auto typed = [&](const std::string& line) {
        return shell("busctl --" + name_of(instance()) + " " + line);
    };
    const std::string manager = "call org.cgjob.Runner1 /org/cgjob/Runner1 org.cgjob.Runner1.Manager ";
    const std::string read =
        "get-property org.cgjob.Runner1 /org/cgjob/Runner1/job/1 org.cgjob.Runner1.Job State Result";

    EXPECT_EQ(typed(manager + "Submit 'asa{sv}' 2 sleep 60 1 timeout s 30s").out, "t 1\n");
    in_state(1, "running");
    EXPECT_EQ(typed(read).out, "s \"running\"\ns \"\"\n");
    EXPECT_TRUE(exited(typed(manager + "Cancel t 1"), 0));
    finished(1);
    EXPECT_EQ(typed(read).out, "s \"finished\"\ns \"cancelled\"\n");
}

CGJOB_SUITE(BusObjects, Instance::system, Instance::standalone);

TEST_P(BusObjects, AreWhatTheXmlSaysTheyAre) {
    start();
    submit("true");
    for (const auto& [path, interface] :
         {std::pair{kManagerPath, kManagerInterface}, {"/org/cgjob/Runner1/job/1", kJobInterface}}) {
        const Words promised = interface_members(
            read_file(fmt::format("{}/dbus/{}.xml", CGJOB_SOURCE_DIR, interface)), interface);
        ASSERT_THAT(promised, Not(IsEmpty()));
        const std::string live = busctl({"introspect", "--xml-interface", kBusName, path}).out;
        EXPECT_THAT(interface_members(live, interface), UnorderedElementsAreArray(promised));
    }
}

TEST_P(BusObjects, OfJobsHoldTheRecordAndGoWithIt) {
    start();
    finished(submit("exit 3", {"--name", "three"}));
    Bus bus = connect();
    EXPECT_TRUE(has(bus.job_properties(1).at(0), {{"Id", 1},
                                                  {"Name", "three"},
                                                  {"State", "finished"},
                                                  {"Result", "failure"},
                                                  {"ExitCode", 3},
                                                  {"Signal", ""},
                                                  {"SignalledAt", -1},
                                                  {"Batch", -1},
                                                  {"Cwd", work_folder().string()},
                                                  {"Argv", Json({"sh", "-c", "exit 3"})}}));
    must({"clean", "1"});
    EXPECT_THAT(bus.job_properties(1).error, AnyOf(EndsWith("UnknownObject"), "NoSuchJob"));
}

CGJOB_SUITE(BusSubmit, Instance::system);

TEST_P(BusSubmit, TakesNaturalTypesForOptions) {
    start();
    const Id id = connect()
                      .call("Submit", "asa{sv}", 3, "sh", "-c", "umask; echo $A; sleep 1000", 4, "timeout",
                            "u", 1, "umask", "u", 077, "env", "as", 1, "A=b", "rerunnable", "b", 1)
                      .at(0);
    const Json job = finished(id);
    EXPECT_TRUE(has(job, {{"result", "timeout"}}));
    EXPECT_GT(seconds_between(job, "started_at", "signalled_at"), 0.9);
    EXPECT_EQ(must({"log", str(id)}), "0077\nb\n");
}

TEST_P(BusSubmit, TakesBytesThatAreNotUtf8) {
    start();
    Bus bus = connect();
    const Id id = bus.call("SubmitBytes", "aaya{sv}", 2, 4, 'e', 'c', 'h', 'o', 1, 0xe9, 0).at(0);
    EXPECT_EQ(must({"log", "-f", str(id)}), "\xe9\n");
    EXPECT_EQ(bus.job_properties(id).at(0).at("Argv").at(1), "\uFFFD");
}

TEST_P(BusSubmit, StoresABatchWholeOrNotAtAll) {
    start();
    Bus bus = connect();
    EXPECT_EQ(bus.call("SubmitBatch", "aasa{sv}", 2, 1, "true", 0, 0).error, "InvalidArgument");
    const Reply reply = bus.call("SubmitBatch", "aasa{sv}", 2, 1, "true", 1, "false", 0);
    EXPECT_EQ(reply.at(1), 1);
    EXPECT_EQ(reply.at(2), 2);
    await_all_finished();
    EXPECT_EQ(column(all_jobs(), "result"), Json::array({"success", "failure"}));
    EXPECT_EQ(column(all_jobs(), "batch"), Json(2, reply.at(0)));
}

TEST_P(BusSubmit, StoresAResentRequestOnceEvenAcrossACrash) {
    start();
    const auto send = [&](const char* token) { return connect().submit({"true"}, {{"token", token}}).at(0); };
    EXPECT_EQ(send("one"), 1);
    EXPECT_EQ(send("one"), 1);
    crash_daemon();
    EXPECT_EQ(send("one"), 1);
    EXPECT_EQ(send("two"), 2);
}

TEST_P(BusSubmit, BadInputGetsANamedErrorAndChangesNothing) {
    start();
    Bus bus = connect();
    const Id unknown = 77;
    EXPECT_EQ(bus.submit({}).error, "InvalidArgument");
    EXPECT_EQ(bus.submit({"true"}, {{"colour", "red"}}).error, "UnknownOption");
    EXPECT_EQ(bus.submit({"true"}, {{"timeout", "soon"}}).error, "InvalidArgument");
    EXPECT_EQ(bus.submit({"true"}, {{"queue", "nowhere"}}).error, "NoSuchQueue");
    EXPECT_EQ(bus.call("Submit", "asa{sv}", 1, "true", 1, "timeout", "b", 1).error, "InvalidArgument");
    EXPECT_EQ(bus.call("Submit", "asa{sv}", 1, "true", 1, "name", "(ii)", 1, 2).error, "InvalidArgument");
    EXPECT_EQ(bus.call("SubmitBytes", "aaya{sv}", 1, 3, 'a', 0, 'b', 0).error, "InvalidArgument");
    EXPECT_EQ(bus.call("Submit", "s", "true").error, SD_BUS_ERROR_INVALID_ARGS);
    EXPECT_EQ(bus.call("Get", "t", unknown).error, "NoSuchJob");
    EXPECT_EQ(bus.call("Cancel", "t", unknown).error, "NoSuchJob");
    EXPECT_EQ(bus.call("OpenOutput", "tu", unknown, 0).error, "NoSuchJob");
    EXPECT_EQ(bus.call("Shutdown", "s", "gently").error, "InvalidArgument");

    EXPECT_EQ(all_jobs(), Json::array());
    EXPECT_EQ(bus.submit({"true"}).at(0), 1);
}

}  // namespace
}  // namespace cgjob::test
