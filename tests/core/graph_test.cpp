#include "cgjob/core/graph.hpp"

#include <gmock/gmock.h>

namespace cgjob::graph_test {

TEST(Graph, PutsCausesFirstAndOtherwiseKeepsTheOrder) {
    const std::vector<GraphNode> nodes = {
        {"report", {"train", "fetch"}}, {"other", {}}, {"train", {"fetch"}}, {"fetch", {}}};
    EXPECT_THAT(must(dependency_order(nodes)), ::testing::ElementsAre(1, 3, 2, 0));
}

TEST(Graph, NamesACycleAndNotTheJobsThatHangOnIt) {
    const std::vector<GraphNode> nodes = {{"tail", {"a"}}, {"a", {"b"}}, {"b", {"a"}}};
    EXPECT_EQ(dependency_order(nodes).error().message,
              "job \"a\": its dependencies form a cycle: a -> b -> a");
}

}  // namespace cgjob::graph_test
