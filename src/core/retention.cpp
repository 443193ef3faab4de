#include "cgjob/core/retention.hpp"

#include "cgjob/core/job_values.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

const Option<Retention> retention_option_rows[] = {
    {{"age", OptionKind::number, "DURATION", "", "Erase jobs that finished longer ago"},
     [](Retention& policy, std::string_view word) { return assign(policy.age, parse_time_limit(word)); }},
    {{"count", OptionKind::number, "N", "", "Keep at most this many finished jobs"},
     [](Retention& policy, std::string_view word) {
         return assign(policy.count, parse_integer(word, 0, max_job_id.value));
     }},
    {{"bytes", OptionKind::number, "SIZE", "", "Keep at most this much output of finished jobs"},
     [](Retention& policy, std::string_view word) {
         return assign(policy.bytes, parse_size_limit(word, 0));
     }},
};

}  // namespace

OptionTable<Retention> retention_options() {
    return retention_option_rows;
}

RetentionPass::Verdict RetentionPass::judge(WallTime finished_at, std::uint64_t output_bytes, bool needed) {
    const auto expiry = policy_.age ? std::optional(finished_at + *policy_.age) : std::nullopt;
    const bool too_old_or_many = (expiry && *expiry <= now_) || (policy_.count && count_ > *policy_.count);
    const bool too_large = policy_.bytes && bytes_ > *policy_.bytes;
    if (!too_old_or_many) next_expiry_ = earliest(next_expiry_, expiry);
    if (!too_old_or_many && !too_large) return Verdict::keep_all_the_rest;
    // It does not take the place of a newer job.
    if (needed) --count_;
    // Erasing a silent job frees no output.
    if (needed || (!too_old_or_many && output_bytes == 0)) return Verdict::keep;
    --count_;
    bytes_ -= output_bytes;
    return Verdict::erase;
}

}  // namespace cgjob
