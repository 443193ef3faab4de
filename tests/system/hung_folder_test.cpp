#include <fcntl.h>
#include <unistd.h>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

// A FUSE mount whose server never answers, like a network folder whose server is gone.
class SilentMount {
public:
    explicit SilentMount(const fs::path& point)
        : device_(open("/dev/fuse", O_RDWR | O_CLOEXEC)),
          mount_("fuse", point, fmt::format("fd={},rootmode=40000,user_id=0,group_id=0", device_)) {}
    SilentMount(const SilentMount&) = delete;
    SilentMount& operator=(const SilentMount&) = delete;
    ~SilentMount() { close(device_); }

private:
    int device_;
    Mount mount_;
};

CGJOB_SUITE(HungFolder, Instance::system);

TEST_P(HungFolder, HoldsUpNoOtherJobsStartOrDeadline) {
    start(8);
    const SilentMount hung(marker("hung"));
    const Id timed = submit_running(kForever, {"--timeout", "1s"});
    Bus bus = connect();
    const std::vector<Id> stuck = {bus.submit({"true"}, {{"cwd", marker("hung/folder")}}).at(0),
                                   bus.submit({"true"}, {{"stdin", marker("hung/input")}}).at(0),
                                   bus.submit({marker("hung/program")}).at(0)};

    EXPECT_TRUE(exited(run_job("true"), 0));
    const Json job = finished(timed);
    EXPECT_TRUE(has(job, {{"result", "timeout"}}));
    EXPECT_LT(seconds_between(job, "started_at", "finished_at"), 2.5);

    for (const Id id : stuck) {
        EXPECT_NE(show(id).at("state"), "finished");
        must({"cancel", "--now", str(id)});
        EXPECT_TRUE(has(show(id), {{"result", "cancelled"}}));
    }
}

}  // namespace
}  // namespace cgjob::test
