#include "cgjob/config/job_references.hpp"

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

}  // namespace

bool is_dependency_option(std::string_view option) {
    return option == "after-ok" || option == "after-end";
}

std::vector<std::string_view> NamedJob::references() const {
    std::vector<std::string_view> all;
    for (const auto& [option, words] : options) {
        if (is_dependency_option(option)) all.insert(all.end(), words.begin(), words.end());
    }
    return all;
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

}  // namespace cgjob::config
