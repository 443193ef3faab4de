#pragma once

#include <optional>

#include "cgjob/top/feed.hpp"
#include "cgjob/top/terminal.hpp"

namespace cgjob::top {

// What the keys do to the scene and to the selected job.
class Controls {
public:
    Controls(Scene& scene, Feed& feed) : scene_(scene), feed_(feed) {}

    void press(Key key);

private:
    void act_on(const JobRecord& job, Key key);
    template <class... Arguments>
    void order(const char* method, JobId id, const char* done, const Arguments&... arguments);

    Scene& scene_;
    Feed& feed_;
    // The job that the question names, wherever the selection has moved since.
    std::optional<JobId> to_cancel_;
    sys::Slot order_;
};

}  // namespace cgjob::top
