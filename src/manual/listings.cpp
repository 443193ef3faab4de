#include "cgjob/manual/listings.hpp"

#include <algorithm>

#include "cgjob/cli/command_line.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/quota.hpp"
#include "cgjob/core/resources.hpp"
#include "cgjob/core/retention.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/core/stop_policy.hpp"
#include "cgjob/manual/scdoc.hpp"

namespace cgjob::manual {
namespace {

std::string explanation_of(const OptionInfo& row) {
    return plain(row.help) + (row.fallback.empty() ? "." : fmt::format(". Default: {}.", bold(row.fallback)));
}

std::string flag_entry(const OptionInfo& row, char letter = 0) {
    std::string term = bold(fmt::format("--{}", row.name));
    if (letter != 0) term = fmt::format("{}, {}", bold(fmt::format("-{}", letter)), term);
    if (!row.placeholder.empty()) term += ' ' + underlined(row.placeholder);
    return entry(term, explanation_of(row));
}

std::string flag_entries(std::span<const cli::Flag> flags) {
    std::string markup;
    for (const cli::Flag& flag : flags)
        markup += flag_entry({flag.name, {}, flag.placeholder, "", flag.help}, flag.letter);
    return markup;
}

std::string table_entries(const cli::Verb& verb) {
    std::string markup;
    for (const OptionInfo& row : cli::table_rows(verb)) markup += flag_entry(row);
    return markup;
}

std::string key_entries(std::span<const OptionInfo> rows) {
    std::string markup;
    for (const OptionInfo& row : rows) {
        std::string value = row.kind == OptionKind::flag ? "true|false" : underlined(row.placeholder);
        if (row.kind == OptionKind::list) value = fmt::format("[ {}, ... ]", value);
        markup += entry(fmt::format("{} = {}", bold(row.name), value), explanation_of(row));
    }
    return markup;
}

bool is_job_default(const OptionInfo& row) {
    return find_option(job_options(), row.name).has_value();
}

std::string queue_entries() {
    std::vector<OptionInfo> own;
    std::vector<std::string> defaults;
    for (const OptionInfo& row : cli::rows_of<queue_options>()) {
        if (is_job_default(row)) {
            defaults.push_back(bold(row.name));
        } else {
            own.push_back(row);
        }
    }
    return key_entries(own) +
           fmt::format("These job options of *cgjob*(1) set defaults for the queue's new jobs: {}.\n\n",
                       fmt::join(defaults, ", "));
}

// Examples are indented, and what follows them is prose.
std::string examples_of(const cli::Verb& verb) {
    const std::string_view text = verb.examples;
    const auto gap = text.rfind("\n\n");
    if (gap == std::string_view::npos || text.substr(gap + 2).starts_with(' ')) return literal_block(text);
    return fmt::format("{}\n{}\n", literal_block(text.substr(0, gap)), plain(text.substr(gap)));
}

std::string verb_entries() {
    std::string markup;
    for (const cli::Verb* verb : cli::verbs()) {
        markup += fmt::format("## cgjob {} {}\n\n{}.", verb->name, verb->usage, plain(verb->summary));
        if (verb->table != nullptr) {
            const std::string_view heading = verb->table->heading;
            markup += fmt::format(" Takes the {}.", bold(upper_case(heading.substr(0, heading.find(',')))));
        }
        markup += fmt::format("\n\n{}{}\n", flag_entries(verb->flags), examples_of(*verb));
    }
    return markup;
}

}  // namespace

std::string listing(std::string_view name) {
    if (name == "verbs") return verb_entries();
    if (name == "common-flags") return flag_entries(cli::common_flags());
    if (name == "job-flags") return table_entries(cli::submit_verb);
    if (name == "selector-flags") return table_entries(cli::list_verb);
    if (name == "queue-keys") return queue_entries();
    if (name == "resource-keys") return key_entries(cli::rows_of<resource_options>());
    if (name == "stop-keys") return key_entries(cli::rows_of<stop_options>());
    if (name == "retention-keys") return key_entries(cli::rows_of<retention_options>());
    if (name == "quota-keys") return key_entries(cli::rows_of<quota_options>());
    fail(Errc::invalid_argument, "there is no listing called \"{}\"", name);
}

}  // namespace cgjob::manual
