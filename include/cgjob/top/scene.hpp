#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/cli/styled.hpp"
#include "cgjob/core/job_record.hpp"
#include "cgjob/core/names.hpp"
#include "cgjob/core/queue_load.hpp"
#include "cgjob/top/trend.hpp"

namespace cgjob::top {

enum class View { overview, running, waiting, failed, all };

struct ResourceLoad {
    std::string name;
    std::uint64_t held = 0;
    std::uint64_t total = 0;
};

// What the runner said at one time. It has no more jobs than fit the screen.
struct Snapshot {
    Totals totals;
    std::vector<QueueLoad> queues;
    std::vector<ResourceLoad> resources;
    std::vector<JobRecord> jobs;
    JobId next;  // where the next page begins, if there is one
};

inline bool is_active(const JobRecord& job) {
    return job.state != JobState::queued && job.state != JobState::finished;
}

// All that the screen shows, and where the user is in it.
class Scene {
public:
    // Puts the jobs in the screen's order. The selection stays with its job, or else in its place.
    void take(Snapshot snapshot);
    // These say whether other jobs are now to be shown. A step past the last row turns the page.
    bool step(bool down);
    bool turn_page(bool forward);
    void change_view(bool forward);

    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
    [[nodiscard]] const JobRecord* selected() const;
    [[nodiscard]] View view() const { return view_; }
    [[nodiscard]] std::size_t page() const { return page_starts_.size() + 1; }
    // The page has the ids above this one.
    [[nodiscard]] JobId page_start() const { return page_starts_.empty() ? JobId{} : page_starts_.back(); }

    std::string runner;
    std::string reader;
    std::string trouble;  // why the snapshot is out of date
    cli::Span message;    // in place of the keys
    std::string output;   // the end of the selected job's
    std::map<AttemptId, Trend> trends;
    std::map<JobId, std::optional<Duration>> timeouts;

private:
    void leave_page(bool to_its_top);

    Snapshot snapshot_;
    View view_ = View::overview;
    std::vector<JobId> page_starts_;
    std::size_t row_ = 0;
};

}  // namespace cgjob::top

template <>
struct cgjob::Names<cgjob::top::View> {
    static constexpr std::array all =
        std::to_array<std::string_view>({"overview", "running", "waiting", "failed", "all"});
};
