#include "cgjob/core/quota.hpp"

#include <algorithm>

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

const Option<Quota> quota_option_rows[] = {
    {{"max-queued", OptionKind::number, "N", "2000000", "How many unfinished jobs a user may have"},
     [](Quota& quota, std::string_view word) {
         return assign(quota.queued, parse_integer(word, 0, max_job_id.value));
     }},
    {{"max-running", OptionKind::number, "N", "", "How many of a user's jobs may run at once"},
     [](Quota& quota, std::string_view word) { return assign(quota.running, parse_task_limit(word)); }},
    {{"max-bytes", OptionKind::number, "SIZE", "",
      "How much output, commands and variables a user may store"},
     [](Quota& quota, std::string_view word) {
         return assign(quota.bytes, parse_size(word).map([](Size size) { return size.bytes; }));
     }},
};

}  // namespace

OptionTable<Quota> quota_options() {
    return quota_option_rows;
}

Expected<> Allowance::check(std::uint64_t more_jobs, std::uint64_t more_bytes) const {
    if (more_jobs > jobs) {
        return refusal(
            Errc::limit_exceeded,
            "your limit (max-queued) leaves room for {} more unfinished jobs; wait, or cancel some", jobs);
    }
    if (more_bytes > bytes) {
        return refusal(
            Errc::limit_exceeded,
            "your limit (max-bytes) leaves room for {} more stored bytes; `cgjob clean` makes more", bytes);
    }
    return {};
}

std::uint64_t bytes_left(std::optional<std::uint64_t> limit, std::uint64_t stored, std::uint64_t free) {
    return limit ? *limit - std::min(*limit, stored) : (free - std::min(free, stored)) / 2;
}

}  // namespace cgjob
