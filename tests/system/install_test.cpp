#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Install, Instance::system);

TEST_P(Install, PutsProgramsUnitsAndPolicyUnderDestdir) {
    Command install = command({"cmake", "--install", CGJOB_BINARY_DIR});
    install.env["DESTDIR"] = marker("stage");
    output_of(install);

    for (const char* file : {"bin/cgjob", "bin/cgjobd", "libexec/cgjob/cgjob-keeper",
                             "lib/sysusers.d/cgjob.conf", "share/dbus-1/system.d/org.cgjob.Runner1.conf"}) {
        EXPECT_TRUE(marked(fmt::format("stage/usr/{}", file))) << file;
    }
    for (const char* unit : {"cgjob.service", "cgjob-keeper.service", "cgjob.slice"}) {
        EXPECT_TRUE(marked(fmt::format("stage/usr/lib/systemd/system/{}", unit))) << unit;
        EXPECT_TRUE(marked(fmt::format("stage/usr/lib/systemd/user/{}", unit)) ||
                    marked(fmt::format("stage/usr/share/systemd/user/{}", unit)))
            << unit;
    }
    EXPECT_THAT(files_containing(marker("stage"), marker("stage")), IsEmpty());
}

CGJOB_SUITE(Units, CGJOB_SYSTEMD_INSTANCES);

TEST_P(Units, PassSystemdsOwnChecks) {
    const Outcome verified = run(command({"systemd-analyze", "--" + name_of(instance()), "--man=no", "verify",
                                          "cgjob.service", "cgjob-keeper.service", "cgjob.slice"}));
    EXPECT_TRUE(exited(verified, 0));
    EXPECT_THAT(verified.err, Not(HasSubstr("cgjob")));
}

TEST_P(Units, RestartACrashWithADelayAndALimit) {
    EXPECT_EQ(unit_property("Type"), "notify");
    EXPECT_EQ(unit_property("Restart"), "on-failure");
    EXPECT_EQ(unit_property("RestartUSec"), "200ms");
    EXPECT_EQ(unit_property("StartLimitBurst"), "20");
    EXPECT_EQ(unit_property("StartLimitIntervalUSec"), "1min");
    start();
    EXPECT_EQ(unit_property("WatchdogUSec"), "30s");
}

}  // namespace
}  // namespace cgjob::test
