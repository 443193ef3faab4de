#include "cgjob/top/controls.hpp"

#include "cgjob/sys/text.hpp"

namespace cgjob::top {

template <class... Arguments>
void Controls::order(const char* method, JobId id, const char* done, const Arguments&... arguments) {
    const auto report = [this, id, done](sys::Message& answer) {
        // A question that has been put since must stay in sight.
        if (to_cancel_) return;
        try {
            sys::throw_if_error(answer);
            const bool acted = answer.read<std::uint64_t>() > 0;
            scene_.message = {fmt::format("job {} {}", id, acted ? done : "is finished already")};
        } catch (const Failure& failure) {
            scene_.message = {sys::printable(failure.what()), cli::Tone::bad};
        }
    };
    order_ =
        feed_.link().call(report, method, OptionTexts{{"ids", {fmt::to_string(id.value)}}}, arguments...);
    if (!order_) scene_.message = {"the runner is not running", cli::Tone::bad};
}

void Controls::act_on(const JobRecord& job, Key key) {
    if (key == Key::cancel) {
        to_cancel_ = job.id;
        scene_.message = {fmt::format("Cancel job {}? y/n", job.id), cli::Tone::wary};
    } else if (key == Key::retry) {
        order("RetryJobs", job.id, "was queued again");
    } else if (job.reason == Reason::held) {
        order("ReleaseJobs", job.id, "was released");
    } else if (job.state == JobState::queued) {
        order("HoldJobs", job.id, "was held; p releases it");
    } else if (job.state == JobState::paused) {
        order("ResumeJobs", job.id, "was resumed");
    } else {
        order("PauseJobs", job.id, "was paused; p resumes it");
    }
}

void Controls::press(Key key) {
    scene_.message = {};
    if (const auto id = std::exchange(to_cancel_, std::nullopt)) {
        if (key == Key::yes) order("CancelJobs", *id, "was cancelled", false);
        return;
    }
    switch (key) {
        case Key::up:
        case Key::down:
            if (scene_.step(key == Key::down)) feed_.refresh_now();
            break;
        case Key::page_up:
        case Key::page_down:
            if (scene_.turn_page(key == Key::page_down)) feed_.refresh_now();
            break;
        case Key::next_view:
        case Key::previous_view:
            scene_.change_view(key == Key::next_view);
            feed_.refresh_now();
            break;
        case Key::cancel:
        case Key::pause:
        case Key::retry:
            if (const JobRecord* job = scene_.selected()) act_on(*job, key);
            break;
        case Key::redraw:
            feed_.refresh_now();
            break;
        case Key::yes:
        case Key::quit:
        case Key::other:
            break;
    }
}

}  // namespace cgjob::top
