#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

const Words kAwkward = {"",
                        " ",
                        "it's \"quoted\"",
                        "$HOME `id` $(id)",
                        "%n 100%",
                        "two\nlines\r",
                        "\x1b[31mred\x07",
                        "caf\xe9",
                        "\xef\xbf\xbe",
                        "\u009b31m",
                        "--help",
                        "back\\slash",
                        "*",
                        "{}"};

CGJOB_SUITE(JobGets, CGJOB_ALL_INSTANCES);

TEST_P(JobGets, ArgumentsVariablesAndFolderByteForByte) {
    start();
    const std::string all = fmt::format("{}", fmt::join(kAwkward, "|"));
    fs::create_directory(marker(all));
    Command job = command(Words{"cgjob", "run", "--", "sh", "-c",
                                R"(printf '<%s>' "$@" "$AWKWARD" "${EMPTY-unset}"; pwd -P)", "sh"} +
                          kAwkward);
    job.cwd = marker(all);
    job.env.insert({{"AWKWARD", all}, {"EMPTY", ""}});
    EXPECT_EQ(output_of(job),
              fmt::format("<{}><{}><>{}\n", fmt::join(kAwkward, "><"), all, job.cwd.string()));
}

TEST_P(JobGets, TheSubmittersVariablesAndNoneOfTheDaemons) {
    start();
    const Words own = lines_of(output_of(command({"env"})));
    Command job = command({"cgjob", "run", "--", "env"});
    job.env.insert({{"NOTIFY_SOCKET", marker("notify")}, {"LISTEN_FDS", "0"}, {"LISTEN_PID", "1"}});
    EXPECT_THAT(lines_of(output_of(job)),
                UnorderedElementsAreArray(own + Words{"CGJOB_ID=1", "CGJOB_ATTEMPT=1"}));
}

TEST_P(JobGets, ACleanProcessOfItsOwn) {
    // A standalone runner is started by this careless client, and must pass none of it on.
    if (!standalone()) start();
    const Outcome outcome = shell("trap '' HUP PIPE USR1; exec 7</dev/null; cgjob submit -- sleep 1000");
    ASSERT_TRUE(exited(outcome, 0));
    const pid_t pid = in_state(1, "running").at("pid");
    await("the job to be asleep", [&] {
        return process_status(pid, "Name") == "sleep" && process_status(pid, "State").starts_with('S');
    });

    EXPECT_EQ(process_status(pid, "SigIgn"), "0000000000000000");
    EXPECT_EQ(process_status(pid, "SigBlk"), "0000000000000000");
    EXPECT_EQ(getsid(pid), pid);
    EXPECT_EQ(open_fd_count(pid), 3);
    EXPECT_EQ(fs::read_symlink(fmt::format("/proc/{}/fd/0", pid)), "/dev/null");
}

CGJOB_SUITE(JobEnvironment, Instance::system);

TEST_P(JobEnvironment, HasTheSubmittersUmaskAndAnOrdinaryFdLimit) {
    start();
    EXPECT_EQ(shell("umask 027; cgjob run -- sh -c 'umask; ulimit -Sn'").out, "0027\n1024\n");
}

TEST_P(JobEnvironment, FindsTheProgramThroughTheSubmittersPath) {
    start();
    write_file(marker("bin/mine"), "#!/bin/sh\necho found\n");
    fs::permissions(marker("bin/mine"), fs::perms::owner_all);
    EXPECT_EQ(shell("PATH=$PWD/bin:$PATH cgjob run -- mine").out, "found\n");
    EXPECT_EQ(shell("PATH=bin:$PATH cgjob run -- mine").out, "found\n");
    EXPECT_TRUE(exited(shell("PATH=$PWD/bin /usr/bin/cgjob run -- ls"), 127));
}

TEST_P(JobEnvironment, OfABareBusCallIsALogins) {
    start();
    const Id id = connect().submit({"sh", "-c", "pwd; umask; echo $HOME $USER ${INVOCATION_ID-none}"}).at(0);
    EXPECT_EQ(must({"log", "-f", str(id)}), "/root\n0022\n/root root none\n");
}

TEST_P(JobEnvironment, IsNeverListedLoggedOrBroadcast) {
    start();
    Bus bus = connect();
    bus.subscribe();
    const Id id = submit("true", {"--env", "PASSWORD=swordfish"});
    finished(id);
    await("the job's journal entry", [&] { return !journal({"CGJOB_ID=1"}).empty(); });
    const Words reports = {must({"show", "1"}),
                           must({"show", "--json", "1"}),
                           must({"list", "--all"}),
                           must({"events", "--since", "0", "--no-follow"}),
                           bus.call("Get", "t", id).at(0).dump(),
                           bus.job_properties(id).at(0).dump(),
                           bus.signals("Events").dump()};
    EXPECT_THAT(reports + journal({"--output=verbose"}), Each(Not(HasSubstr("swordfish"))));
}

TEST_P(JobEnvironment, AwkwardBytesLeaveListingsValidAndTerminalsAlone) {
    start();
    fs::create_directory(marker("caf\xe9"));
    must(Words{"submit", "--cwd", marker("caf\xe9"), "--", "true"} + kAwkward);
    must({"submit", "--", "\x1b[2Jcaf\xe9"});
    await_all_finished();

    const Json job = all_jobs().at(0);
    EXPECT_EQ(job, show(1));
    EXPECT_EQ(job.at("argv").at(6), "two\nlines\r");
    EXPECT_EQ(job.at("argv").at(8), "caf\uFFFD");
    EXPECT_EQ(job.at("argv_base64").at(8), "Y2Fm6Q==");
    EXPECT_EQ(job.at("cwd"), marker("caf\uFFFD").string());
    EXPECT_EQ(output_of(command({"base64", "--decode"}, job.at("cwd_base64"))), marker("caf\xe9"));

    const Words reports = {must({}),
                           must({"list", "--all"}),
                           must({"show", "1"}),
                           must({"show", "2"}),
                           must({"events", "--since", "0", "--no-follow"}),
                           cgjob({"wait", "2"}).err};
    for (const char* control : {"\x1b", "\x07", "\r", "\xc2\x9b", "\xe9", "two\nlines"}) {
        EXPECT_THAT(reports, Each(Not(HasSubstr(control))));
    }
}

}  // namespace
}  // namespace cgjob::test
