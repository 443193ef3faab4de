#include <random>
#include <thread>

#include "system/support/fixture.hpp"
#include "system/support/load.hpp"

namespace cgjob::test {
namespace {

class KillTest : public RunnerTest {
protected:
    // Kills under a stream of submissions, each time at another point of the victim's work.
    void kill_under_load(int kills, void (Runner::*crash)(), Ledger::Interruptions interruptions) {
        allow_rapid_restarts();
        start(16);
        Ledger ledger(marker("ledger"));
        std::mt19937 random(1);
        Load load(*this, ledger, "0.03");
        // A few kills may all fall between jobs.
        const auto lacks_a_hit = [&] {
            return interruptions == Ledger::Interruptions::allowed &&
                   all_jobs({"--result", "interrupted"}).empty();
        };
        for (int round = 1; round <= kills || (round <= kills + 50 && lacks_a_hit()); ++round) {
            load.await_more(1 + static_cast<int>(random() % 5));
            std::this_thread::sleep_for(std::chrono::microseconds(random() % 10'000));
            (this->*crash)();
            // A standalone supervisor's start limit cannot be lifted, but a new supervisor counts anew.
            if (standalone() && round % 10 == 0) replace_supervisor();
        }
        EXPECT_THAT(load.finish(), IsEmpty());

        await_all_finished(scaled(3) * patience());
        const Json jobs = all_jobs();
        ledger.expect_promises_kept(jobs, interruptions);
        EXPECT_EQ(jobs.size(), ledger.acknowledged().size());
        int sample = 0;
        for (const auto& [number, id] : ledger.acknowledged()) {
            if (jobs.at(id - 1).at("result") == "interrupted" || ++sample % 3 != 0) continue;
            EXPECT_TRUE(must({"log", str(id)}) == Ledger::output(number)) << "the output of job " << id;
        }
        const auto interrupted = all_jobs({"--result", "interrupted"}).size();
        if (interruptions == Ledger::Interruptions::allowed) {
            EXPECT_GT(interrupted, 0) << "no kill met a running job";
        }
        fmt::print("{} kills, {} jobs, {} interrupted\n", kills, jobs.size(), interrupted);
    }

private:
    void replace_supervisor() const {
        const pid_t old = supervisor_pid();
        send_signal(old, SIGKILL);
        await("a client to start a new supervisor",
              [&] { return supervisor_pid() != 0 && supervisor_pid() != old; });
        await_accepting();
    }
};

CGJOB_SUITE_OF(RandomKills, KillTest, CGJOB_ALL_INSTANCES);

TEST_P(RandomKills, OfTheDaemonLoseNothingAndRepeatNothing) {
    kill_under_load(scaled(instance() == Instance::system ? 100 : 9), &Runner::crash_daemon,
                    Ledger::Interruptions::forbidden);
}

TEST_P(RandomKills, OfTheKeeperInterruptButNeverLoseRepeatOrMisreport) {
    kill_under_load(scaled(instance() == Instance::system ? 20 : 5), &Runner::crash_keeper,
                    Ledger::Interruptions::allowed);
}

}  // namespace
}  // namespace cgjob::test
