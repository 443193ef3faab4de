#include "cgjob/config/job_file_links.hpp"

#include <algorithm>

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::config {
namespace {

constexpr std::string_view name_prefix = "name:";

std::optional<std::string> reference_by_name(std::string_view word, const JobNames& names) {
    for (const auto name : {word, trimmed(word), referenced_name(word).value_or(word)}) {
        if (names.contains(name)) return fmt::format("{}{}", name_prefix, name);
    }
    return std::nullopt;
}

Expected<> add_reference(std::vector<std::string>& references, std::string_view word, const JobNames& names) {
    if (auto reference = reference_by_name(word, names)) {
        references.push_back(std::move(*reference));
        return {};
    }
    word = trimmed(word);
    JobReferences trial;
    if (!referenced_name(word) && add_references(trial, word)) {
        references.emplace_back(word);
        return {};
    }
    const std::vector<std::string_view> known(names.begin(), names.end());
    const std::string hint = suggestion(referenced_name(word).value_or(word), known);
    return invalid("there is no job \"{:.80}\" in this file{}", word,
                   hint.empty() ? "; give a job's name, an id, a range or batch:N" : hint);
}

struct Edge {
    std::size_t to;
    std::string_view option;
};

std::vector<std::vector<Edge>> edges_of(std::span<const NamedJob> jobs) {
    std::map<std::string_view, std::size_t> places;
    for (const NamedJob& job : jobs) places.emplace(job.name, places.size());
    std::vector<std::vector<Edge>> edges;
    for (const NamedJob& job : jobs) {
        auto& own = edges.emplace_back();
        for (const auto& [option, words] : job.options) {
            if (!is_dependency_option(option)) continue;
            for (const auto& word : words) {
                if (const auto name = referenced_name(word)) own.push_back({places.at(*name), option});
            }
        }
    }
    return edges;
}

}  // namespace

bool is_dependency_option(std::string_view option) {
    return option == "after-ok" || option == "after-end";
}

std::optional<std::string_view> referenced_name(std::string_view reference) {
    if (!reference.starts_with(name_prefix)) return std::nullopt;
    return reference.substr(name_prefix.size());
}

Expected<std::vector<std::string>> spell_references(std::string_view word, const JobNames& names) {
    if (auto reference = reference_by_name(word, names)) return std::vector{std::move(*reference)};
    std::vector<std::string> references;
    // Names may hold spaces, so only commas part them.
    for (;;) {
        const auto comma = word.find(',');
        const auto added = add_reference(references, word.substr(0, comma), names);
        if (!added) return tl::unexpected(added.error());
        if (comma == std::string_view::npos) return references;
        word.remove_prefix(comma + 1);
    }
}

// Without recursion, as a generated file may hold a chain of any length.
std::vector<Link> find_cycle(std::span<const NamedJob> jobs) {
    enum class Mark { unseen, on_path, cleared };
    struct Step {
        std::size_t job;
        std::size_t edges_taken = 0;
    };
    const auto edges = edges_of(jobs);
    std::vector marks(jobs.size(), Mark::unseen);
    for (std::size_t start = 0; start < jobs.size(); ++start) {
        if (marks[start] != Mark::unseen) continue;
        for (std::vector<Step> path{{start}}; !path.empty();) {
            Step& step = path.back();
            marks[step.job] = step.edges_taken < edges[step.job].size() ? Mark::on_path : Mark::cleared;
            if (marks[step.job] == Mark::cleared) {
                path.pop_back();
                continue;
            }
            const std::size_t next = edges[step.job][step.edges_taken++].to;
            if (marks[next] == Mark::unseen) path.push_back({next});
            if (marks[next] != Mark::on_path) continue;
            std::vector<Link> cycle;
            for (auto at = std::ranges::find(path, next, &Step::job); at != path.end(); ++at)
                cycle.push_back({&jobs[at->job], edges[at->job][at->edges_taken - 1].option});
            return cycle;
        }
    }
    return {};
}

}  // namespace cgjob::config
