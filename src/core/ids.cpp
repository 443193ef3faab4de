#include "cgjob/core/ids.hpp"

#include "cgjob/core/spelling.hpp"

namespace cgjob {

std::string to_string(AttemptId id) {
    return fmt::format("{}.{}", id.job, id.number);
}

std::optional<AttemptId> parse_attempt_id(std::string_view text) {
    const auto dot = text.find('.');
    if (dot == std::string_view::npos) return std::nullopt;
    const auto job = parse_integer(text.substr(0, dot), 1, max_job_id.value);
    const auto number = parse_integer(text.substr(dot + 1), 1, UINT32_MAX);
    if (!job || !number) return std::nullopt;
    return AttemptId{JobId{static_cast<std::uint64_t>(*job)}, static_cast<std::uint32_t>(*number)};
}

}  // namespace cgjob
