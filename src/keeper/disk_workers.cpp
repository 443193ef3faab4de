#include "cgjob/keeper/disk_workers.hpp"

#include <sys/eventfd.h>

#include <csignal>

namespace cgjob::keeper {
namespace {

// Enough that long syncs of big outputs leave room for the writes of others.
constexpr std::size_t most_threads = 16;

}  // namespace

DiskWorkers::DiskWorkers(sys::EventLoop& loop)
    : wake_(sys::check(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")),
      wake_watch_(loop, wake_.get(), EPOLLIN, [this] { complete(); }) {
    add_thread();
}

DiskWorkers::~DiskWorkers() {
    {
        const std::lock_guard lock(mutex_);
        leaving_ = true;
    }
    posted_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

// A thread inherits the mask, and one that took a signal would hide it from the loop.
void DiskWorkers::add_thread() {
    sigset_t all;
    sigfillset(&all);
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
        threads_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
        if (threads_.empty()) throw;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void DiskWorkers::post(Work work, Done done) {
    if (++outstanding_ > threads_.size() && threads_.size() < most_threads) add_thread();
    {
        const std::lock_guard lock(mutex_);
        waiting_.push_back({std::move(work), std::move(done)});
    }
    posted_.notify_one();
}

void DiskWorkers::serve() {
    for (std::unique_lock lock(mutex_);;) {
        posted_.wait(lock, [this] { return leaving_ || !waiting_.empty(); });
        if (leaving_) return;
        Task task = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        try {
            task.work();
        } catch (const sys::SystemFailure& failure) {
            task.error = failure.number();
        }
        lock.lock();
        finished_.push_back(std::move(task));
        lock.unlock();
        eventfd_write(wake_.get(), 1);
        lock.lock();
    }
}

void DiskWorkers::complete() {
    eventfd_t ignored = 0;
    eventfd_read(wake_.get(), &ignored);
    std::vector<Task> tasks;
    {
        const std::lock_guard lock(mutex_);
        tasks.swap(finished_);
    }
    for (const Task& task : tasks) {
        --outstanding_;
        task.done(task.error);
    }
}

}  // namespace cgjob::keeper
