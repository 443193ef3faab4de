#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cgjob/cli/client.hpp"
#include "cgjob/core/range_map.hpp"

namespace cgjob::cli {

// What has happened to the watched jobs since the last look.
struct Progress {
    std::vector<IdRange> finished;  // in the order of their finishing, as far as that is known
    std::vector<JobEvent> events;
    bool output_grew = false;
    bool events_missed = false;  // `finished` is complete even so
};

// Follows a fixed set of jobs until they are finished. Meanwhile the runner does not remove them.
// The client must have been told to follow.
class Watcher {
public:
    // The jobs that the selector matches now.
    Watcher(Client& client, const OptionTexts& selector);
    // Jobs that were just submitted as watched. Under a key they may be older, and even finished.
    Watcher(Client& client, IdRange submitted, bool keyed);

    // Waits for news, which may be none of these jobs'. Throws if the runner has stopped.
    Progress next(std::optional<MonoTime> until = {});
    void await_all();
    // For a caller that is long between two calls of `next`: a new daemon spares the jobs only briefly.
    void hold_on();
    // Lets the runner remove the jobs that were submitted with --rm.
    void release();
    void release_without_waiting();

    [[nodiscard]] bool done() const { return unfinished_.empty(); }
    [[nodiscard]] const IdSet& selected() const { return selected_; }
    [[nodiscard]] const IdSet& unfinished() const { return unfinished_; }
    [[nodiscard]] IdSet finished() const;
    // Of the finished jobs, by the name of their result.
    [[nodiscard]] const Totals& results() const { return results_; }
    [[nodiscard]] bool all_succeeded() const;

private:
    // Returns the selected ids.
    IdSet watch(const OptionTexts& selector);
    bool apply(std::vector<JobEvent> events, bool may_fetch, Progress& progress);
    void take(JobEvent event, Progress& progress);
    bool fetch_missed(std::uint64_t last, Progress& progress);
    void renew_watch();
    void catch_up(Progress& progress);

    Client& client_;
    IdSet selected_;
    IdSet unfinished_;
    Totals results_;
    std::optional<std::uint64_t> cursor_;
    MonoTime next_hold_at_;
};

}  // namespace cgjob::cli
