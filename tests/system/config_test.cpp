#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

class ConfigTest : public RunnerTest {
protected:
    Json default_slots() const { return Json::parse(must({"queue", "list", "--json"})).at(0).at("slots"); }
    void break_config() const { write_file(config_file(), "# fine\n[queues.default]\nslots = = 3\n"); }
    Outcome reload() const { return standalone() ? cgjob({"reload"}) : systemctl({"reload", "cgjob"}); }
};

CGJOB_SUITE_OF(Config, ConfigTest, CGJOB_ALL_INSTANCES);

TEST_P(Config, ReloadAppliesANewFileToWaitingJobs) {
    start(1);
    const pid_t daemon = daemon_pid();
    submit_running(kForever);
    const Id waiting = submit(kForever);
    configure(2);
    EXPECT_TRUE(exited(reload(), 0));
    EXPECT_EQ(default_slots(), 2);
    in_state(waiting, "running");
    EXPECT_EQ(daemon_pid(), daemon);
}

TEST_P(Config, ReloadOfABrokenFileFailsAndKeepsTheOldOne) {
    start(7);
    const pid_t daemon = daemon_pid();
    break_config();
    EXPECT_NE(reload().status, 0);
    EXPECT_TRUE(refused(cgjob({"reload"}), config_file().string() + ":3"));
    EXPECT_EQ(default_slots(), 7);
    EXPECT_EQ(daemon_pid(), daemon);
}

TEST_P(Config, HupReloads) {
    start(1);
    configure(5);
    send_signal(standalone() ? supervisor_pid() : daemon_pid(), SIGHUP);
    EXPECT_TRUE(eventually([&] { return default_slots() == 5; }));
}

TEST_P(Config, ARestartWithABrokenFileRunsOnTheLastGoodOneAndSaysSo) {
    start(7);
    break_config();
    restart();
    EXPECT_EQ(default_slots(), 7);
    EXPECT_THAT(manager_property("Status"), HasSubstr("last good config"));
    EXPECT_TRUE(
        eventually([&] { return runner_log().find(config_file().string() + ":3") != std::string::npos; }));

    configure(2);
    EXPECT_TRUE(exited(reload(), 0));
    EXPECT_TRUE(
        eventually([&] { return manager_property("Status").find("last good") == std::string::npos; }));
}

CGJOB_SUITE_OF(ConfigErrors, ConfigTest, Instance::system);

TEST_P(ConfigErrors, NameTheLineAndWhatIsWrongWithIt) {
    start(7);
    for (const auto& [text, culprit] : {std::pair{"[stop]\nmoed = \"drain\"\n", "moed"},
                                        {"[stop]\nmode = \"gently\"\n", "gently"},
                                        {"[stop]\ntimeout = \"soon\"\n", "soon"},
                                        {"[queues.default]\nslots = \"many\"\n", "slots"}}) {
        write_file(config_file(), text);
        const Reply reply = connect().call("Reload");
        EXPECT_EQ(reply.error, "InvalidConfig");
        EXPECT_THAT(reply.message, AllOf(HasSubstr("config.toml:2"), HasSubstr(culprit)));
    }
    EXPECT_EQ(default_slots(), 7);
}

}  // namespace
}  // namespace cgjob::test
