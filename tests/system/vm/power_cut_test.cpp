#include <unistd.h>

#include <random>

#include "system/support/fixture.hpp"
#include "system/support/load.hpp"

namespace cgjob::test {
namespace {

// tests/run boots the same disk again after each cut, and the test begins anew. What it must
// remember is in the folder that the real machine shares, which no cut can touch.
class PowerCutTest : public RunnerTest {
protected:
    static fs::path outside(const std::string& name) { return fs::path("/testbed/out") / name; }
    static int cuts_so_far() { return static_cast<int>(read_file(outside("cuts")).size()); }

    static void cut_power() {
        const auto* test = ::testing::UnitTest::GetInstance()->current_test_info();
        write_file(outside("cuts"), std::string(cuts_so_far() + 1, '|'));
        write_file(outside("boot-again"), fmt::format("{}.{}", test->test_suite_name(), test->name()));
        std::fflush(stdout);
        write_file("/proc/sysrq-trigger", "b");
    }

    // Results that a client has seen must read the same after the cut.
    void note_results() const { write_file(outside("results"), all_jobs({"--state", "finished"}).dump()); }

    void expect_noted_results() const {
        const Json jobs = all_jobs();
        for (const Json& seen : Json::parse(read_file(outside("results")))) {
            EXPECT_EQ(jobs.at(seen.at("id").get<Id>() - 1), seen);
        }
    }

    void expect_whole_output(const Ledger& ledger) const {
        const Json jobs = all_jobs();
        for (const auto& [number, id] : ledger.acknowledged()) {
            const std::string kept = must({"log", str(id)});
            const std::string whole = Ledger::output(number);
            const bool interrupted = jobs.at(id - 1).at("result") == "interrupted";
            EXPECT_TRUE(interrupted ? whole.starts_with(kept) : whole == kept) << "the output of job " << id;
        }
    }
};

CGJOB_SUITE_OF(VmPowerCut, PowerCutTest, Instance::system);

TEST_P(VmPowerCut, LosesNoAcknowledgedJobAndRunsNoneTwice) {
    Ledger ledger(outside("ledger"));
    if (cuts_so_far() == 0) {
        configure(4);
        ASSERT_TRUE(exited(systemctl({"enable", "--now", "cgjob"}), 0));
        sync();
    } else {
        // Nobody starts it: the queue resumes by itself.
        await_accepting();
        expect_noted_results();
    }

    if (cuts_so_far() < scaled(3) && !HasFailure()) {
        std::mt19937 random(cuts_so_far());
        Load load(*this, ledger, "0.5");
        load.await_more(15);
        note_results();
        load.await_more(1 + static_cast<int>(random() % 5));
        cut_power();
        FAIL() << "the power stayed on";
    }

    await_all_finished();
    ledger.expect_promises_kept(all_jobs(), Ledger::Interruptions::allowed);
    expect_whole_output(ledger);
    const auto interrupted = all_jobs({"--result", "interrupted"}).size();
    EXPECT_GT(interrupted, 0) << "no cut met a running job";
    fmt::print("{} cuts, {} jobs, {} interrupted\n", cuts_so_far(), ledger.acknowledged().size(),
               interrupted);
}

}  // namespace
}  // namespace cgjob::test
