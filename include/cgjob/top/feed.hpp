#pragma once

#include <map>

#include "cgjob/top/link.hpp"
#include "cgjob/top/output_tail.hpp"
#include "cgjob/top/scene.hpp"

namespace cgjob::top {

// Keeps a scene up to date. It asks the runner after an event and, while a job runs, once a second; and
// only for what the screen has room for.
class Feed {
public:
    Feed(sys::EventLoop& loop, sys::Instance instance, Scene& scene);

    [[nodiscard]] Link& link() { return link_; }
    // After each turn of the loop: follows the room and the selection, which may have changed.
    void follow(std::size_t room_for_jobs);
    // In place of a request that is under way.
    void refresh_now();

private:
    void hear(const std::vector<JobEvent>& events);
    void refresh_soon();
    void ask();
    void take_answers();
    void sample_running_jobs();
    void ask_for_timeout(JobId id);
    void ask_for_output();
    void read_output();

    Scene& scene_;
    Link link_;
    std::uint32_t room_ = 1;
    std::uint64_t last_event_ = 0;

    sys::Timer refresh_timer_;
    bool outdated_ = false;  // something has happened since the last request
    MonoTime asked_at_;
    MonoTime rested_at_;  // events lead to no request before this
    std::vector<sys::Slot> requests_;
    std::vector<sys::Message> answers_;
    std::map<JobId, sys::Slot> timeout_requests_;

    AttemptId output_of_;
    sys::Slot output_request_;
    OutputTail tail_;
    sys::Timer tail_timer_;
};

}  // namespace cgjob::top
