#include <algorithm>

#include "cgjob/daemon/engine.hpp"
#include "cgjob/sys/log.hpp"

// A store that fails to write, for a while.
namespace cgjob::daemon {
namespace {

constexpr Duration first_store_pause = 10ms;
constexpr Duration longest_store_pause = 2s;

}  // namespace

std::optional<Error> Engine::guarded(const std::function<void()>& work) {
    try {
        work();
        return std::nullopt;
    } catch (const store::StorageFailure& failure) {
        if (failure.code() == Errc::bad_store) throw;
        recover(failure.error());
        return failure.error();
    }
}

// The keeper keeps every result until it is told that it is stored, and tells all again when it is
// greeted. A store that cannot even be read ends the daemon.
void Engine::recover(const Error& failure) {
    if (!fault_) sys::log(LOG_ERR, "{}", failure.message);
    fault_ = failure;
    keeper_.suspend();
    orders_.clear();
    cluster_orders_.clear();
    news_.clear();
    idle_queues_.clear();
    commit_due_ = false;
    store_.rollback();
    if (failure.code == Errc::disk_full) disk_.release_reserve();
    // Before any refusal is sent, so that a crash cannot bring back what was refused.
    const bool writable = store_.prove_writable();
    pressure_timer_.set(std::nullopt);
    load();
    for (const Completion& complete : std::exchange(completions_, {})) complete(&failure);
    retry_pause_ = std::clamp(2 * retry_pause_, first_store_pause, longest_store_pause);
    retry_timer_.start(retry_pause_);
    if (writable) fault_.reset();
}

void Engine::retry_store() {
    settle();
    if (fault_ && !store_.prove_writable()) {
        retry_pause_ = std::min(2 * retry_pause_, longest_store_pause);
        return retry_timer_.start(retry_pause_);
    }
    if (std::exchange(fault_, std::nullopt)) sys::log(LOG_INFO, "the store can be written again");
    if (!lifecycle_.stopped()) keeper_.resume();
}

}  // namespace cgjob::daemon
