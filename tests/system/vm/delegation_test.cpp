#include "system/support/doctor.hpp"

namespace cgjob::test {
namespace {

// An emulated systemd takes minutes over the other two, which are left to tests/run --scale.
using VmDoctor = SuiteOf<DoctorTest, struct VmDoctorTag>;
INSTANTIATE_TEST_SUITE_P(, VmDoctor,
                         ::testing::ValuesIn(scaled(1) > 1 ? std::vector{CGJOB_ALL_INSTANCES}
                                                           : std::vector{Instance::standalone}),
                         ::testing::PrintToStringParamName());

TEST_P(VmDoctor, HasTheControllersDelegated) {
    const std::string manager = fmt::format("user@{}.service", uid_of("alice"));
    if (instance() == Instance::system) drop_in("cgjob.slice", "[Slice]\nDisableControllers=memory");
    if (instance() == Instance::user) {
        write_file("/run/systemd/system/user@.service.d/few.conf",
                   "[Service]\nDelegate=\nDelegate=memory pids\n");
        output_of({{"systemctl", "daemon-reload"}});
        output_of({{"systemctl", "restart", manager}});
    }
    if (instance() == Instance::system) launch();
    // A cgroup that has a process of its own passes on no controller.
    const std::string harm = standalone() ? "echo $$ >$CGJOB_CGROUP/cgroup.procs" : ":";
    EXPECT_TRUE(mends(command({}), harm, "controllers", "warning"));

    for (const char* added : {"/run/systemd/system/user@.service.d", "/etc/systemd/system/user@.service.d",
                              "/etc/systemd/system/cgjob.slice.d"})
        fs::remove_all(added);
    if (standalone()) remove_cgroup(cgroup_folder("/cgjob-0"));
    if (instance() == Instance::user) output_of({{"systemctl", "daemon-reload"}});
}

}  // namespace
}  // namespace cgjob::test
