#pragma once

#include <span>
#include <string>
#include <vector>

#include "cgjob/core/error.hpp"

namespace cgjob {

struct GraphNode {
    std::string name;
    std::vector<std::string> after;
};

// Indexes of the nodes, each after those that it names and otherwise in the order given. An error begins with
// `job "NAME": `.
Expected<std::vector<std::size_t>> dependency_order(std::span<const GraphNode> nodes);

Error about_graph_job(std::string_view name, Error error);

}  // namespace cgjob
