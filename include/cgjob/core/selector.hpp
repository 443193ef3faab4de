#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cgjob/core/ids.hpp"
#include "cgjob/core/job_state.hpp"
#include "cgjob/core/option_table.hpp"

namespace cgjob {

// Which jobs a request is about. Each part that is set narrows the others; none set is every job.
struct Selector {
    std::vector<IdRange> ids;
    bool last = false;  // the newest job counts among the ids
    std::optional<std::string> queue;
    std::optional<std::string> name;
    std::optional<std::uint64_t> batch;
    std::set<JobState> states;
    std::set<Result> results;
    std::optional<std::string> owner;  // as it was asked for
    std::optional<std::uint32_t> uid;  // as the daemon has decided

    [[nodiscard]] bool names_ids() const { return last || !ids.empty(); }
};

// "3" or "3-9".
Expected<IdRange> parse_id_range(std::string_view word);

OptionTable<Selector> selector_options();

Expected<Selector> resolve_selector(const OptionTexts& texts);

}  // namespace cgjob
