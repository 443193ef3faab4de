#include "cgjob/config/config.hpp"

#include <gtest/gtest.h>

#include "cgjob/config/config_source.hpp"
#include "core/refusals.hpp"
#include "sys/temporary_directory.hpp"

namespace cgjob::config::config_test {

using test::is_error;

Config parsed(const std::string& text) {
    return must(parse_config(text, "my.toml"));
}

std::uint32_t slots_of(const Config& config, const std::string& queue) {
    return must(resolve_queues(config.queues, {}, 1)).at(queue).slots;
}

TEST(Config, ThatIsEmptyGivesTheDefaults) {
    const Config config = parsed("# nothing\n");
    EXPECT_TRUE(config.queues.empty());
    EXPECT_EQ(config.stop.mode, StopMode::finish);
    EXPECT_FALSE(config.stop.timeout_set);
    EXPECT_EQ(config.stop.grace, 10s);
    EXPECT_FALSE(config.disk.keep_free);
}

TEST(Config, SetsEveryTable) {
    const Config config = parsed(
        "[queues.default]\nslots = 3\n[queues.gpu]\nslots = '2'\n[queues.plain]\n"
        "[stop]\nmode = 'drain'\ntimeout = '1h 30min'\ngrace = 2.5\n[disk]\nkeep-free = '2G'\n");
    EXPECT_EQ(slots_of(config, "default"), 3U);
    EXPECT_EQ(slots_of(config, "gpu"), 2U);
    EXPECT_EQ(slots_of(config, "plain"), 1U);
    EXPECT_EQ(config.stop.mode, StopMode::drain);
    EXPECT_EQ(config.stop.timeout, Duration(90min));
    EXPECT_EQ(config.stop.grace, 2500ms);
    EXPECT_EQ(config.disk.keep_free, Size{2ULL << 30});
}

TEST(Config, MayHaveAByteOrderMarkCrLfAccentsAndStraySpaces) {
    const Config config = parsed(
        "\uFEFF# réglages\r\n  [ queues.\"día\" ]  \r\n\tslots=\" 4 \" \r\n\r\n"
        "[stop]\r\nmode = ' interrupt '\r\ntimeout = ' 5 s '");
    EXPECT_EQ(slots_of(config, "día"), 4U);
    EXPECT_EQ(config.stop.mode, StopMode::interrupt);
    EXPECT_EQ(config.stop.timeout, Duration(5s));
}

TEST(Config, ErrorsNameTheFileTheLineAndTheFault) {
    const std::vector<std::tuple<std::string, int, std::string>> broken = {
        {"\n\n[stop\n", 3, ""},
        {"[stop]\nmode = drain\n", 2, ""},
        {"[stop]\ngrace = 1\ngrace = 2\n", 3, "grace"},
        {"\n[stpo]\n", 2, "did you mean \"stop\""},
        {"colour = 1\n", 1, "the tables are"},
        {"stop = 5\n", 1, "must be a table"},
        {"[stop]\n\ntimout = '1s'\n", 3, "did you mean \"timeout\""},
        {"[stop]\nmode = 'later'\n", 2, "finish, drain, interrupt"},
        {"[stop]\ntimeout = true\n", 2, "timeout: "},
        {"[stop]\ntimeout = 01:30:00\n", 2, "timeout: "},
        {"[stop]\ntimeout = nan\n", 2, "timeout: "},
        {"\uFEFF[disk]\r\n\r\nkeep-free = 'lots'\r\n", 3, "keep-free: "},
        {"[queues]\nslots = 2\n", 2, "must be a table"},
        {"[queues.a]\nslots = -1\n", 2, "slots: "},
        {"[queues.a]\nslots = 1.5\n", 2, "slots: "},
        {"[queues.a]\nslots = [1]\n", 2, "slots: "},
        {"\n[queues.' a']\n", 2, "a queue's name"}};
    for (const auto& [text, line, words] : broken) {
        const auto config = parse_config(text, "my.toml");
        EXPECT_TRUE(is_error(config, Errc::invalid_config, fmt::format("my.toml:{}: ", line))) << text;
        EXPECT_TRUE(is_error(config, Errc::invalid_config, words)) << text;
    }
}

TEST(Config, ThatIsNotUtf8IsRefused) {
    EXPECT_TRUE(
        is_error(parse_config("# caf\xe9\n[stop]\n", "my.toml"), Errc::invalid_config, "my.toml:1: "));
}

class ConfigFile : public ::testing::Test {
protected:
    void write(const std::string& mode) const { test::put_bytes(file, "[stop]\nmode = '" + mode + "'\n"); }
    [[nodiscard]] ConfigSource start() const { return {file, state.get()}; }

    test::TemporaryDirectory folder;
    std::string file = folder / "config.toml";
    sys::Fd state = sys::open(AT_FDCWD, folder.path(), O_DIRECTORY);
};

TEST_F(ConfigFile, IsOptional) {
    EXPECT_EQ(start().current().stop.mode, StopMode::finish);
    EXPECT_EQ(start().fault(), "");
}

TEST_F(ConfigFile, ThatWasNeverGoodPreventsAStart) {
    write("bad");
    EXPECT_TRUE(is_error(test::thrown_by([&] { return start(); }), Errc::invalid_config, file + ":2: "));
}

TEST_F(ConfigFile, IsReloadedOnlyIfItIsGood) {
    write("drain");
    ConfigSource source = start();
    write("bad");
    EXPECT_TRUE(is_error(source.reload(), Errc::invalid_config, file + ":2: "));
    EXPECT_EQ(source.current().stop.mode, StopMode::drain);
    write("interrupt");
    EXPECT_TRUE(source.reload());
    EXPECT_EQ(source.current().stop.mode, StopMode::interrupt);
}

TEST_F(ConfigFile, ThatIsBrokenGivesWayToTheLastGoodOneUntilItIsMended) {
    write("drain");
    ASSERT_EQ(start().fault(), "");
    write("bad");
    ConfigSource source = start();
    EXPECT_EQ(source.current().stop.mode, StopMode::drain);
    EXPECT_TRUE(source.fault().starts_with(file + ":2: ")) << source.fault();
    write("finish");
    EXPECT_TRUE(source.reload());
    EXPECT_EQ(source.fault(), "");
}

}  // namespace cgjob::config::config_test
