#include "cgjob/core/selector.hpp"

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

template <class Add>
Expected<> for_each_listed(std::string_view list, Add add) {
    for (;;) {
        const auto comma = list.find(',');
        if (auto added = add(trimmed(list.substr(0, comma))); !added) return added;
        if (comma == std::string_view::npos) return {};
        list.remove_prefix(comma + 1);
    }
}

Expected<> add_ids(Selector& selector, std::string_view word) {
    if (word == "last") {
        selector.last = true;
        return {};
    }
    return parse_id_range(word).map([&](IdRange range) { selector.ids.push_back(range); });
}

template <class Enum>
Expected<> add_names(std::set<Enum>& values, std::string_view list) {
    return for_each_listed(list, [&](std::string_view word) {
        return parse_name<Enum>(word).map([&](Enum value) { values.insert(value); });
    });
}

const Option<Selector> selector_rows[] = {
    {{"ids", OptionKind::list, "ID", "", ""},
     [](Selector& selector, std::string_view list) {
         return for_each_listed(list, [&](std::string_view word) { return add_ids(selector, word); });
     }},
    {{"queue", OptionKind::text, "QUEUE", "", "Only the jobs of this queue"},
     [](Selector& selector, std::string_view word) { return assign(selector.queue, parse_label(word)); }},
    {{"name", OptionKind::text, "NAME", "", "Only jobs with this name"},
     [](Selector& selector, std::string_view word) { return assign(selector.name, parse_label(word)); }},
    {{"owner", OptionKind::text, "USER|all", "", "On the system runner: this user's jobs, not your own"},
     [](Selector& selector, std::string_view word) {
         return assign(selector.owner, Expected<std::string>(word));
     }},
    {{"batch", OptionKind::number, "N", "", "Only the jobs of this batch"},
     [](Selector& selector, std::string_view word) {
         return assign(selector.batch, parse_integer(word, 1, max_job_id.value));
     }},
    {{"state", OptionKind::list, "STATE", "", "Only jobs in one of these states"},
     [](Selector& selector, std::string_view list) { return add_names(selector.states, list); }},
    {{"result", OptionKind::list, "RESULT", "", "Only finished jobs with one of these results"},
     [](Selector& selector, std::string_view list) { return add_names(selector.results, list); }},
};

}  // namespace

Expected<IdRange> parse_id_range(std::string_view word) {
    const auto dash = word.find('-');
    const auto first = parse_integer(word.substr(0, dash), 0, max_job_id.value);
    const auto last =
        dash == std::string_view::npos ? first : parse_integer(word.substr(dash + 1), 0, max_job_id.value);
    if (!first || !last || *last < *first) {
        return invalid(R"("{:.80}" is not a job id, a range such as 3-9, or "last")", word);
    }
    return IdRange{JobId{static_cast<std::uint64_t>(*first)}, JobId{static_cast<std::uint64_t>(*last)}};
}

OptionTable<Selector> selector_options() {
    return selector_rows;
}

Expected<Selector> resolve_selector(const OptionTexts& texts) {
    for (const auto& [name, words] : texts) {
        // Left to mean "no condition", a list that came out empty would select every job.
        if (words.empty()) return invalid("{:.80}: the list is empty", name);
    }
    return resolve_options(selector_options(), texts);
}

}  // namespace cgjob
