#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"

// Which jobs a verb is about.
namespace cgjob::cli {

extern const TableFlags selector_flags;

// From the selector flags and the ids among the operands. An empty one selects every job.
OptionTexts selector_of(const Invocation& invocation);
// For a verb that takes every job only when --all says so.
OptionTexts required_selector(const Invocation& invocation, std::string_view verb);
// There must be at least one range.
OptionTexts selector_of(std::span<const IdRange> ranges);

// With `last` replaced by the id that it means now, so that a repeated call means the same job.
OptionTexts pin_last(Client& client, OptionTexts selector);

// Each page has at least one job.
void for_each_page(Client& client, const OptionTexts& selector,
                   const std::function<void(const std::vector<JobRecord>&)>& visit);

JobRecord get_job(Client& client, JobId id);
// The one job that the command line selects.
JobRecord only_job(Client& client, const Invocation& invocation, std::string_view verb);

}  // namespace cgjob::cli
