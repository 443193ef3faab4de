#include "system/support/fixture.hpp"
#include "system/support/ledger.hpp"

namespace cgjob::test {
namespace {

class StoreFaultTest : public RunnerTest {
protected:
    // The countdown is in the state folder because a hardened daemon can write nowhere else.
    fs::path countdown() const { return state_folder() / "fault-countdown"; }

    void start_with_faults(const std::string& more_variables = {}) {
        const std::string library = "/usr/lib/cgjob-store-faults.so";
        fs::copy_file(CGJOB_FAULTS_LIBRARY, library, fs::copy_options::overwrite_existing);
        drop_in("cgjob.service",
                fmt::format("[Service]\nEnvironment=LD_PRELOAD={} CGJOB_FAULT_COUNTDOWN={} {}", library,
                            countdown().string(), more_variables));
        allow_rapid_restarts();
        start();
    }

    void fail_operation(int number) const {
        write_file(countdown().string() + ".new", std::to_string(number));
        fs::rename(countdown().string() + ".new", countdown());
    }
};

CGJOB_SUITE_OF(StoreFaults, StoreFaultTest, Instance::system);

TEST_P(StoreFaults, NoFailedWriteOrSyncEverGivesAFalseAcknowledgement) {
    start_with_faults();
    Ledger ledger(marker("ledger"));
    int refusals = 0;
    int operation = 0;
    for (bool failed = true; failed;) {
        ASSERT_LT(++operation, 1000) << "a run of one job never stops writing";
        fail_operation(operation);
        const int number = ledger.next();
        const Reply reply = connect().submit(ledger.job(number));
        if (reply.error.empty()) {
            ledger.acknowledge(number, reply.at(0));
            EXPECT_TRUE(exited(cgjob({"wait", reply.at(0).dump()}), Ledger::exit_code(number)));
        } else {
            ++refusals;
        }
        failed = !fs::remove(countdown());

        // What the daemon only remembers does not count.
        await_accepting();
        crash_daemon();
        await_all_finished();
    }

    ledger.expect_promises_kept(all_jobs(), Ledger::Interruptions::forbidden);
    for (const auto& [number, id] : ledger.acknowledged()) {
        EXPECT_TRUE(must({"log", str(id)}) == Ledger::output(number)) << "the output of job " << id;
    }
    EXPECT_GT(refusals, 0);
    EXPECT_GT(operation, refusals + 1) << "no fault came after an acknowledgement";
    fmt::print("{} writes and syncs failed in turn, {} submissions refused\n", operation - 1, refusals);
}

TEST_P(StoreFaults, NeitherAReplyNorAStartComesBeforeItsSync) {
    start_with_faults("CGJOB_FAULT_SYNC_DELAY_USEC=300000");
    Bus bus = connect();
    const Stopwatch replying;
    bus.submit({"true"}).at(0);
    EXPECT_GE(replying.elapsed(), 300ms);
    finished(1);

    const Stopwatch starting;
    bus.send("Submit", "asa{sv}", 2, "touch", marker("started").c_str(), 0);
    await_marker("started");
    EXPECT_GE(starting.elapsed(), 300ms);
}

}  // namespace
}  // namespace cgjob::test
