#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

// One slot, and nothing starts until all is queued.
class FairShareTest : public UsersTest {
protected:
    FairShareTest() {
        start(1);
        must({"queue", "pause", "default"});
        share_marker("order");
    }

    Words order_once_finished(const std::vector<Id>& ids) const {
        must({"queue", "resume", "default"});
        for (const Id id : ids) finished(id);
        return lines_of(read_marker("order"));
    }
};

CGJOB_SUITE_OF(FairShare, FairShareTest, Instance::system);

TEST_P(FairShare, TenThousandJobsDoNotHoldUpAnothersOne) {
    must_as("alice", {"map", "--detach", "--", "sh", "-c", "echo alice >>order", "{}"},
            numbered_lines(10000));
    const Words order = order_once_finished({submit_as("bob", "echo bob >>order")});
    EXPECT_LE(std::ranges::find(order, "bob") - order.begin(), 1);
    EXPECT_THAT(order, Contains("bob"));
}

TEST_P(FairShare, UsersTakeTurnsEvenAfterARestart) {
    std::vector<Id> ids;
    for (const char* owner : {"alice", "bob", "dora"}) {
        for (int job = 0; job < 3; ++job) ids.push_back(submit_as(owner, "echo $USER >>order"));
    }
    restart();
    const Words order = order_once_finished(ids);
    ASSERT_EQ(order.size(), 9);
    for (auto round = order.begin(); round != order.end(); round += 3)
        EXPECT_THAT(Words(round, round + 3), UnorderedElementsAre("alice", "bob", "dora"));
}

TEST_P(FairShare, PriorityOrdersOnlyOnesOwnJobs) {
    std::vector<Id> ids;
    for (const std::string priority : {"10", "30", "20"})
        ids.push_back(submit_as("alice", fmt::format("echo {} >>order", priority), {"--priority", priority}));
    ids.push_back(submit_as("bob", "echo bob >>order"));
    EXPECT_THAT(order_once_finished(ids),
                AnyOf(ElementsAre("30", "bob", "20", "10"), ElementsAre("bob", "30", "20", "10")));
}

}  // namespace
}  // namespace cgjob::test
