#pragma once

#include "cgjob/core/effects.hpp"

namespace cgjob::daemon {

// What runs attempts: the keeper, or a Slurm cluster. It gets the runner's orders once the changes behind
// them are committed, and answers with reports (core/reports.hpp), of which it may repeat any. It keeps an
// attempt's result until it is told to forget it, and leaves its output in the output folder.
class Executor {
public:
    Executor() = default;
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    virtual ~Executor() = default;

    // Neither waits for anything. They read the store, and so may throw StorageFailure.
    virtual void carry_out(const Order& order) = 0;
    // After each commit and its orders.
    virtual void flush() = 0;
};

}  // namespace cgjob::daemon
