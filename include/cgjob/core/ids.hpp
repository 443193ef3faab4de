#pragma once

#include <fmt/format.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cgjob {

struct JobId {
    std::uint64_t value = 0;

    auto operator<=>(const JobId&) const = default;
    JobId operator+(std::uint64_t count) const { return {value + count}; }
    JobId operator-(std::uint64_t count) const { return {value - count}; }
    JobId& operator++() {
        ++value;
        return *this;
    }
};

// Ids fit SQLite's signed integers, with room to add to them.
inline constexpr JobId max_job_id{std::uint64_t{1} << 62};

// Inclusive at both ends.
struct IdRange {
    JobId first;
    JobId last;

    bool operator==(const IdRange&) const = default;
    [[nodiscard]] std::uint64_t size() const { return last.value - first.value + 1; }
};

struct AttemptId {
    JobId job;
    std::uint32_t number = 0;

    auto operator<=>(const AttemptId&) const = default;
};

// "41.2", as attempts are written in the names of files and cgroups.
std::string to_string(AttemptId id);
std::optional<AttemptId> parse_attempt_id(std::string_view text);

// One life of a keeper process.
struct KeeperId {
    std::uint64_t value = 0;

    auto operator<=>(const KeeperId&) const = default;
};

}  // namespace cgjob

template <>
struct fmt::formatter<cgjob::JobId> : formatter<std::uint64_t> {
    auto format(cgjob::JobId id, format_context& context) const {
        return formatter<std::uint64_t>::format(id.value, context);
    }
};
