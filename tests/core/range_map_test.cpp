#include "cgjob/core/range_map.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace cgjob::range_map_test {

constexpr std::uint64_t id_limit = 40;
using Model = std::map<std::uint64_t, int>;

std::vector<IdRange> longest_runs(const Model& model) {
    std::vector<IdRange> runs;
    for (const auto& [id, value] : model) {
        if (const auto before = model.find(id - 1); before != model.end() && before->second == value) {
            runs.back().last = JobId{id};
        } else {
            runs.push_back({JobId{id}, JobId{id}});
        }
    }
    return runs;
}

Model contents(const RangeMap<int>& map) {
    Model found;
    for (std::uint64_t id = 0; id < 2 * id_limit; ++id) {
        if (const int* value = map.find(JobId{id})) found[id] = *value;
    }
    return found;
}

std::uint64_t below(std::uint64_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, limit));
}

RC_GTEST_PROP(RangeMap, BehavesAsAMapAndKeepsTheFewestRuns, ()) {
    RangeMap<int> map;
    Model model;
    for (auto steps = below(60); steps > 0; --steps) {
        const std::uint64_t first = below(id_limit);
        const IdRange range{JobId{first}, JobId{first + below(8)}};
        const auto choice = static_cast<int>(below(4));
        if (choice < 2) {
            map.insert(range, choice);
            for (auto id = first; id <= range.last.value; ++id) model[id] = choice;
        } else if (choice == 2) {
            map.erase(range);
            model.erase(model.lower_bound(first), model.upper_bound(range.last.value));
        } else {
            const auto taken = model.extract(first);
            RC_ASSERT(map.take(range.first).value_or(-1) == (taken ? taken.mapped() : -1));
        }
        RC_ASSERT(contents(map) == model);
        RC_ASSERT(map.size() == model.size());
        RC_ASSERT(map.ranges() == longest_runs(model));
        RC_ASSERT((map.empty() ? model.empty() : map.front().id.value == model.begin()->first));
    }
}

TEST(RangeMap, HoldsEveryPossibleIdAsOneRun) {
    IdSet ids;
    ids.insert({JobId{1}, max_job_id});
    ids.take(JobId{5});
    EXPECT_EQ(ids.size(), max_job_id.value - 1);
    EXPECT_EQ(ids.ranges(), (std::vector<IdRange>{{JobId{1}, JobId{4}}, {JobId{6}, max_job_id}}));
    ids.insert(JobId{5});
    EXPECT_EQ(ids.ranges().size(), 1U);
}

}  // namespace cgjob::range_map_test
