#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "cgjob/core/ids.hpp"

namespace cgjob {

// A map from job ids that keeps neighbours with equal values as one run, so that a batch of a million
// jobs costs as much as one job.
template <class T>
class RangeMap {
public:
    struct Entry {
        JobId id;
        T value;
    };

    [[nodiscard]] bool empty() const { return runs_.empty(); }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] bool contains(JobId id) const { return find(id) != nullptr; }

    [[nodiscard]] const T* find(JobId id) const {
        const auto run = first_reaching(id);
        return run != runs_.end() && run->first <= id ? &run->second.value : nullptr;
    }

    // The map must not be empty.
    [[nodiscard]] Entry front() const { return {runs_.begin()->first, runs_.begin()->second.value}; }

    // The least id from this one up.
    [[nodiscard]] std::optional<JobId> next_from(JobId id) const {
        const auto run = first_reaching(id);
        return run != runs_.end() ? std::optional(std::max(run->first, id)) : std::nullopt;
    }

    // Its runs, as far as they lie within these ids.
    [[nodiscard]] std::vector<IdRange> ranges(IdRange within = {JobId{0}, max_job_id}) const {
        std::vector<IdRange> all;
        for (auto run = first_reaching(within.first); run != runs_.end() && run->first <= within.last;
             ++run) {
            all.push_back({std::max(run->first, within.first), std::min(run->second.last, within.last)});
        }
        return all;
    }

    void insert(JobId id, T value = {}) { insert(IdRange{id, id}, std::move(value)); }

    void insert(IdRange range, T value = {}) {
        erase(range);
        size_ += range.size();
        auto after = runs_.upper_bound(range.last);
        if (after != runs_.end() && after->first == range.last + 1 && after->second.value == value) {
            range.last = after->second.last;
            after = runs_.erase(after);
        }
        if (after != runs_.begin()) {
            Run& before = std::prev(after)->second;
            if (before.last + 1 == range.first && before.value == value) {
                before.last = range.last;
                return;
            }
        }
        runs_.emplace_hint(after, range.first, Run{range.last, std::move(value)});
    }

    std::optional<T> take(JobId id) {
        const T* found = find(id);
        if (found == nullptr) return std::nullopt;
        std::optional<T> value = *found;
        erase({id, id});
        return value;
    }

    void erase(IdRange range) {
        auto run = first_reaching(range.first);
        while (run != runs_.end() && run->first <= range.last) {
            const JobId first = run->first;
            const Run whole = run->second;
            run = runs_.erase(run);
            size_ -= IdRange{std::max(first, range.first), std::min(whole.last, range.last)}.size();
            if (first < range.first) runs_.emplace_hint(run, first, Run{range.first - 1, whole.value});
            if (whole.last > range.last) runs_.emplace_hint(run, range.last + 1, whole);
        }
    }

private:
    struct Run {
        JobId last;
        T value;
    };

    [[nodiscard]] auto first_reaching(JobId id) const {
        auto run = runs_.upper_bound(id);
        if (run != runs_.begin() && std::prev(run)->second.last >= id) --run;
        return run;
    }

    std::map<JobId, Run> runs_;
    std::uint64_t size_ = 0;
};

using IdSet = RangeMap<std::monostate>;

}  // namespace cgjob
