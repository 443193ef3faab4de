#include "system/support/load.hpp"

namespace cgjob::test {

Load::Load(const Runner& runner, Ledger& ledger, const std::string& job_seconds, int clients) {
    for (int client = 0; client < clients; ++client) {
        clients_.push_back(std::async(std::launch::async, [this, &runner, &ledger, job_seconds] {
            return submit_until_stopped(runner, ledger, job_seconds);
        }));
    }
}

Words Load::submit_until_stopped(const Runner& runner, Ledger& ledger, const std::string& job_seconds) {
    Words complaints;
    while (!stopping_) {
        const int number = ledger.next();
        const Outcome outcome = run(
            runner.command(Words{"cgjob", "submit", "--"} + ledger.job(number, job_seconds)), 3 * patience());
        if (outcome.status == 0) {
            ledger.acknowledge(number, std::stoull(outcome.out));
            ++acknowledged_;
        } else {
            complaints.push_back(outcome.err);
        }
    }
    return complaints;
}

void Load::await_more(int count) const {
    const int goal = acknowledged_ + count;
    await("more acknowledged submissions", [&] { return acknowledged_ >= goal; });
}

Words Load::finish() {
    stopping_ = true;
    Words complaints;
    for (auto& client : clients_) complaints = complaints + client.get();
    return complaints;
}

}  // namespace cgjob::test
