#include "cgjob/core/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>

#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;

Expected<Edges> find_causes(std::span<const GraphNode> nodes) {
    std::map<std::string_view, std::size_t> by_name;
    std::vector<std::string_view> names;
    for (const GraphNode& node : nodes) {
        if (!by_name.emplace(node.name, names.size()).second) {
            return tl::unexpected(
                about_graph_job(node.name, {Errc::invalid_argument, "the name is used twice"}));
        }
        names.push_back(node.name);
    }
    Edges causes(nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        for (const auto& name : nodes[index].after) {
            const auto cause = by_name.find(name);
            if (cause == by_name.end()) {
                const auto words =
                    fmt::format("there is no job \"{:.80}\" to wait for{}", name, suggestion(name, names));
                return tl::unexpected(about_graph_job(nodes[index].name, {Errc::invalid_argument, words}));
            }
            causes[index].push_back(cause->second);
        }
    }
    return causes;
}

// Every node that is left waits for another that is, so following them must come round.
Error describe_cycle(std::span<const GraphNode> nodes, const Edges& causes,
                     const std::vector<std::size_t>& unmet) {
    const auto next = [&](std::size_t index) {
        return *std::find_if(causes[index].begin(), causes[index].end(),
                             [&](std::size_t cause) { return unmet[cause] > 0; });
    };
    std::vector<bool> seen(nodes.size());
    std::size_t start =
        std::find_if(unmet.begin(), unmet.end(), [](std::size_t count) { return count > 0; }) - unmet.begin();
    for (; !seen[start]; start = next(start)) seen[start] = true;
    std::string path = nodes[start].name;
    std::size_t index = start;
    do {
        index = next(index);
        path += " -> " + nodes[index].name;
    } while (index != start);
    return about_graph_job(nodes[start].name, {Errc::invalid_argument,
                                               fmt::format("its dependencies form a cycle: {:.1000}", path)});
}

}  // namespace

Expected<std::vector<std::size_t>> dependency_order(std::span<const GraphNode> nodes) {
    const auto causes = find_causes(nodes);
    if (!causes) return tl::unexpected(causes.error());
    Edges dependants(nodes.size());
    std::vector<std::size_t> unmet(nodes.size());
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        unmet[index] = (*causes)[index].size();
        for (const std::size_t cause : (*causes)[index]) dependants[cause].push_back(index);
        if (unmet[index] == 0) free.push(index);
    }
    std::vector<std::size_t> order;
    while (!free.empty()) {
        order.push_back(free.top());
        free.pop();
        for (const std::size_t dependant : dependants[order.back()]) {
            if (--unmet[dependant] == 0) free.push(dependant);
        }
    }
    if (order.size() < nodes.size()) return tl::unexpected(describe_cycle(nodes, *causes, unmet));
    return order;
}

Error about_graph_job(std::string_view name, Error error) {
    error.message = fmt::format("job \"{}\": {}", name, error.message);
    return error;
}

}  // namespace cgjob
