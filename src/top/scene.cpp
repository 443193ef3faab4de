#include "cgjob/top/scene.hpp"

#include <algorithm>
#include <tuple>

namespace cgjob::top {

void Scene::take(Snapshot snapshot) {
    const JobId chosen = selected() != nullptr ? selected()->id : JobId{};
    snapshot_ = std::move(snapshot);
    auto& jobs = snapshot_.jobs;
    std::ranges::sort(jobs, {}, [&](const JobRecord& job) {
        // In the overview, the last to finish comes first.
        const WallTime end = view_ == View::overview ? job.finished_at.value_or(WallTime{}) : WallTime{};
        return std::tuple(job.state == JobState::finished, !is_active(job), -end.time_since_epoch(), job.id);
    });
    if (const auto same = std::ranges::find(jobs, chosen, &JobRecord::id); same != jobs.end())
        row_ = same - jobs.begin();
    row_ = jobs.empty() ? 0 : std::min(row_, jobs.size() - 1);

    const auto is_gone = [&](JobId id) {
        return std::ranges::none_of(jobs,
                                    [&](const JobRecord& job) { return job.id == id && is_active(job); });
    };
    std::erase_if(trends, [&](const auto& entry) { return is_gone(entry.first.job); });
    std::erase_if(timeouts, [&](const auto& entry) { return is_gone(entry.first); });
}

const JobRecord* Scene::selected() const {
    return row_ < snapshot_.jobs.size() ? &snapshot_.jobs[row_] : nullptr;
}

void Scene::leave_page(bool to_its_top) {
    snapshot_.jobs.clear();
    snapshot_.next = {};
    row_ = to_its_top ? 0 : SIZE_MAX;
}

bool Scene::step(bool down) {
    if (selected() == nullptr) return false;
    if (down ? row_ + 1 == snapshot_.jobs.size() : row_ == 0) return turn_page(down);
    row_ = down ? row_ + 1 : row_ - 1;
    return false;
}

bool Scene::turn_page(bool forward) {
    if (forward ? snapshot_.next == JobId{} : page_starts_.empty()) return false;
    if (forward) {
        page_starts_.push_back(snapshot_.next);
    } else {
        page_starts_.pop_back();
    }
    leave_page(forward);
    return true;
}

void Scene::change_view(bool forward) {
    constexpr std::size_t views = Names<View>::all.size();
    view_ = static_cast<View>((static_cast<std::size_t>(view_) + (forward ? 1 : views - 1)) % views);
    page_starts_.clear();
    leave_page(true);
}

}  // namespace cgjob::top
