#include <fstream>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

// The state folder is a file system of 64 MiB, of which the runner keeps 8 MiB free.
class FullDiskTest : public RunnerTest {
protected:
    FullDiskTest()
        : disk_(std::in_place, "tmpfs", state_folder(),
                fmt::format("size=64m,mode=700,uid={}", uid_of(user()))) {}

    void TearDown() override {
        print_log_if_failed();
        disk_.reset();
        wipe();
    }

    // As another program on the same disk would.
    void fill_disk(std::uintmax_t leave = 0) const {
        const std::string block(4096, 'x');
        std::ofstream ballast(state_folder() / "ballast", std::ios::app);
        while (fs::space(state_folder()).available > leave && ballast << block << std::flush) continue;
    }
    void make_room() const { fs::remove(state_folder() / "ballast"); }
    bool says_disk() const { return manager_property("Status").find("disk") != std::string::npos; }

private:
    std::optional<Mount> disk_;
};

CGJOB_SUITE_OF(FullDisk, FullDiskTest, Instance::system, Instance::standalone);

TEST_P(FullDisk, RefusesSubmissionsUntilThereIsRoomAgain) {
    start();
    const pid_t daemon = daemon_pid();
    fill_disk(4 << 20);
    EXPECT_TRUE(eventually([&] { return connect().submit({"true"}).error == "DiskFull"; }));
    EXPECT_TRUE(refused(cgjob({"submit", "--", "touch", "ran"}), "disk"));
    EXPECT_TRUE(eventually([&] { return says_disk(); }));

    make_room();
    EXPECT_TRUE(eventually([&] { return run_job("true").status == 0; }));
    EXPECT_TRUE(eventually([&] { return !says_disk(); }));
    EXPECT_FALSE(marked("ran"));
    EXPECT_EQ(daemon_pid(), daemon);
}

TEST_P(FullDisk, HoldsAWriterBackWithoutLosingOutputOrChargingItsTimeout) {
    start();
    const Id clock = submit_running("until [ -e tick ]; do sleep 0.02; done; sleep 2.5");
    fill_disk(12 << 20);
    const Id writer = submit("seq 2000000; : >done", {"--timeout", "2s"});
    await("the disk to be nearly full", [&] { return says_disk(); });

    write_file(marker("tick"), "");
    EXPECT_TRUE(has(finished(clock), {{"result", "success"}}));
    EXPECT_FALSE(marked("done"));
    EXPECT_TRUE(has(show(writer), {{"state", "running"}}));
    EXPECT_GT(fs::space(state_folder()).available, 0);

    make_room();
    EXPECT_TRUE(has(finished(writer), {{"result", "success"}}));
    EXPECT_TRUE(exited(shell(fmt::format("cgjob log {} | cmp - <(seq 2000000)", writer)), 0));
}

TEST_P(FullDisk, StillRecordsResultsAndCleansWithNoByteFree) {
    start(2);
    const Id large = submit("head -c 30M /dev/zero");
    finished(large);
    const Id ending = submit_running(kUntilGo + "exit 3");
    const Id cancelled = submit_running(kForever);
    const Id queued = submit("true");
    const pid_t daemon = daemon_pid();
    fill_disk();
    await("the runner to notice", [&] { return connect().submit({"true"}).error == "DiskFull"; });

    go();
    EXPECT_TRUE(has(finished(ending), {{"exit_code", 3}}));
    must({"cancel", str(cancelled)});
    EXPECT_TRUE(has(show(queued), {{"state", "queued"}, {"reason", "disk"}}));

    must({"clean", str(large)});
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
    EXPECT_EQ(daemon_pid(), daemon);
}

TEST_P(FullDisk, AHeldBackJobCanBeCancelled) {
    start();
    const Id id = submit("exec yes");
    await("the disk to be nearly full", [&] { return says_disk(); });
    must({"cancel", str(id)});
    EXPECT_TRUE(has(show(id), {{"result", "cancelled"}}));
    must({"clean", str(id)});
    EXPECT_TRUE(eventually([&] { return run_job("true").status == 0; }));
}

TEST_P(FullDisk, KeepFreeSetsTheThreshold) {
    start(4, "[disk]\nkeep-free = \"40M\"");
    EXPECT_TRUE(exited(run_job("true"), 0));
    fill_disk(30 << 20);
    EXPECT_TRUE(eventually([&] { return connect().submit({"true"}).error == "DiskFull"; }));
}

}  // namespace
}  // namespace cgjob::test
