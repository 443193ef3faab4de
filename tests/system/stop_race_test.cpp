#include <future>
#include <random>
#include <thread>

#include "system/support/fixture.hpp"
#include "system/support/ledger.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(StopRace, Instance::system, Instance::standalone);

TEST_P(StopRace, EachSubmissionIsRefusedAndNeverRunsOrHasAnIdAndRunsOnce) {
    constexpr int kClients = 4;
    constexpr int kEach = 50;
    allow_rapid_restarts();
    configure(4);
    Ledger ledger(marker("ledger"));
    std::mt19937 random(1);
    std::atomic<int> refusals = 0;

    for (int round = 0; round < scaled(5); ++round) {
        launch();
        std::atomic<int> answered = 0;
        const auto client = [&](Bus bus) {
            for (int submission = 0; submission < kEach; ++submission, ++answered) {
                const int number = ledger.next();
                const Reply reply = bus.submit(ledger.job(number));
                if (reply.error.empty()) ledger.acknowledge(number, reply.at(0));
                if (reply.error == "Stopping") ++refusals;
            }
        };
        std::vector<std::future<void>> clients;
        clients.reserve(kClients);
        for (int index = 0; index < kClients; ++index)
            clients.push_back(std::async(std::launch::async, client, connect()));

        const int moment = 1 + static_cast<int>(random() % (kClients * kEach / 2));
        const Stopwatch stopwatch;
        // Polling with pauses would let a fast machine finish all the submissions first.
        while (answered < moment && stopwatch.elapsed() < patience()) std::this_thread::yield();
        send_signal(standalone() ? supervisor_pid() : daemon_pid(), SIGTERM);
        for (auto& each : clients) each.get();
        await_stopped();
    }

    launch();
    await_all_finished();
    const Json jobs = all_jobs();
    ledger.expect_promises_kept(jobs, Ledger::Interruptions::forbidden);
    EXPECT_EQ(jobs.size(), ledger.acknowledged().size()) << "a submission that got no id was stored";
    EXPECT_GT(refusals, 0);
}

CGJOB_SUITE(StartDuringStop, CGJOB_SYSTEMD_INSTANCES);

TEST_P(StartDuringStop, EndsWithAWorkingRunner) {
    start(1);
    const Id running = submit_running(kUntilGo);
    const Id queued = submit("true");
    const pid_t old = daemon_pid();
    begin_stop();
    ASSERT_TRUE(exited(systemctl({"start", "--no-block", "cgjob"}), 0));
    go();
    await("the old daemon to exit", [&] { return !alive(old); });
    await_accepting();

    EXPECT_TRUE(has(show(running), {{"result", "success"}}));
    EXPECT_TRUE(has(finished(queued), {{"result", "success"}}));
    EXPECT_TRUE(exited(run_job("true"), 0));
}

TEST_P(StartDuringStop, WorksHoweverCloseTheyCome) {
    allow_rapid_restarts();
    start();
    for (int round = 0; round < scaled(10); ++round) {
        ASSERT_TRUE(exited(systemctl({"stop", "--no-block", "cgjob"}), 0));
        ASSERT_TRUE(exited(systemctl({"start", "cgjob"}), 0));
        ASSERT_TRUE(exited(run_job("true"), 0));
    }
}

CGJOB_SUITE(SubmitAfterStop, Instance::user, Instance::standalone);

TEST_P(SubmitAfterStop, GetsANewRunnerAsSoonAsShutdownReturns) {
    for (int round = 0; round < 5; ++round) {
        ASSERT_TRUE(exited(run_job("true"), 0));
        must({"shutdown"});
    }
}

}  // namespace
}  // namespace cgjob::test
