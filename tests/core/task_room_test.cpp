#include "cgjob/core/task_room.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace cgjob::task_room_test {

using Counts = std::vector<std::uint64_t>;

TEST(TaskRoom, IsWhatTheTightestBoundLeavesAfterStrangersAndTheReserve) {
    const std::vector<TaskBound> bounds{{32768, 500}, {1000, 300}};
    EXPECT_EQ(task_room(bounds, 100), 1000 - 200 - 64);
}

TEST(TaskRoom, IsNotNothingWhereStrangersSeemToHaveTakenAll) {
    EXPECT_EQ(task_room(std::vector<TaskBound>{{800, 5000}}, 0), 100);
}

TEST(TaskRoom, IsDividedWithoutTakingBackWhatIsHeld) {
    EXPECT_EQ(divide_task_room(1000, Counts{7}), Counts{1000});
    EXPECT_EQ(divide_task_room(1000, Counts{100, 500, 0}), (Counts{300, 600, 100}));
    EXPECT_EQ(divide_task_room(10, Counts{100, 500}), (Counts{100, 500}));
}

}  // namespace cgjob::task_room_test
