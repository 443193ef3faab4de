#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "system/support/ledger.hpp"
#include "system/support/runner.hpp"

namespace cgjob::test {

// Clients that keep submitting the ledger's jobs with `cgjob submit`, one after another.
class Load {
public:
    Load(const Runner& runner, Ledger& ledger, const std::string& job_seconds, int clients = 2);
    Load(const Load&) = delete;
    Load& operator=(const Load&) = delete;
    ~Load() { stopping_ = true; }

    // Waits until this many more submissions have been acknowledged.
    void await_more(int count) const;
    // Ends the load, and gives what the clients of failed submissions said.
    Words finish();

private:
    Words submit_until_stopped(const Runner& runner, Ledger& ledger, const std::string& job_seconds);

    std::atomic<bool> stopping_ = false;
    std::atomic<int> acknowledged_ = 0;
    std::vector<std::future<Words>> clients_;
};

}  // namespace cgjob::test
