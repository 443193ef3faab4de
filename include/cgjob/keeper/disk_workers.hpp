#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "cgjob/sys/event_loop.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::keeper {

// Threads for all that touches the disk, so that a slow one holds up no deadline.
class DiskWorkers {
public:
    using Work = std::function<void()>;
    // Gets 0, or the errno of the SystemFailure that the work threw.
    using Done = std::function<void(int error)>;

    explicit DiskWorkers(sys::EventLoop& loop);
    ~DiskWorkers();

    // `done` runs in the loop.
    void post(Work work, Done done);
    [[nodiscard]] bool idle() const { return outstanding_ == 0; }

private:
    struct Task {
        Work work;
        Done done;
        int error = 0;
    };

    void add_thread();
    void serve();
    void complete();

    sys::Fd wake_;
    sys::IoWatch wake_watch_;
    std::size_t outstanding_ = 0;
    std::vector<std::thread> threads_;

    std::mutex mutex_;
    std::condition_variable posted_;
    std::deque<Task> waiting_;
    std::vector<Task> finished_;
    bool leaving_ = false;
};

}  // namespace cgjob::keeper
