#include "cgjob/core/job_values.hpp"

#include <cmath>

#include "cgjob/core/capacity.hpp"
#include "cgjob/core/selector.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

bool is_infinity(std::string_view word) {
    return trimmed(word) == "infinity";
}

template <class Add>
Expected<> for_each_separated(std::string_view list, std::string_view separators, Add add) {
    while (!list.empty()) {
        const auto word = list.substr(0, list.find_first_of(separators));
        if (auto added = trimmed(word).empty() ? Expected<>() : add(word); !added) return added;
        list.remove_prefix(std::min(list.size(), word.size() + 1));
    }
    return {};
}

}  // namespace

Expected<std::string> parse_label(std::string_view word) {
    return capacity::check(word.size(), capacity::label_bytes, "bytes").map([&] {
        return std::string(word);
    });
}

Expected<std::string> parse_path(std::string_view word) {
    if (word.empty()) return invalid("the path is empty");
    return std::string(word);
}

Expected<std::uint32_t> parse_umask(std::string_view word) {
    if (const auto mask = parse_integer(word, 0, 0777, 8)) return static_cast<std::uint32_t>(*mask);
    return invalid("\"{:.80}\" is not an octal mask from 000 to 777", word);
}

// As in systemd and timeout(1), 0 is no timeout.
Expected<std::optional<Duration>> parse_timeout(std::string_view word) {
    return parse_time_limit(word).map([](auto limit) { return limit == 0s ? std::nullopt : limit; });
}

Expected<> add_variable(std::vector<std::string>& variables, std::string_view word) {
    // The word is not quoted, as it may be a secret.
    if (word.starts_with('=') || word.find('=') == std::string_view::npos)
        return invalid("a variable is written NAME=VALUE");
    variables.emplace_back(word);
    return {};
}

Expected<std::optional<std::uint64_t>> parse_size_limit(std::string_view word, std::uint64_t least) {
    if (is_infinity(word)) return std::nullopt;
    const auto size = parse_size(word);
    if (!size) return tl::unexpected(size.error());
    if (size->bytes < least)
        return invalid("\"{:.80}\" is less than {} bytes; is a unit such as M or G missing?", word, least);
    return size->bytes;
}

Expected<std::optional<std::uint32_t>> parse_task_limit(std::string_view word) {
    if (is_infinity(word)) return std::nullopt;
    constexpr std::int64_t most_pids = 4 << 20;
    return parse_integer(word, 1, most_pids).map([](std::int64_t count) {
        return std::optional(static_cast<std::uint32_t>(count));
    });
}

Expected<std::optional<std::uint64_t>> parse_cpu_quota(std::string_view word) {
    if (is_infinity(word)) return std::nullopt;
    const auto text = trimmed(word);
    const bool percent = text.ends_with('%');
    const auto number = parse_decimal(text.substr(0, text.size() - (percent ? 1 : 0)));
    const double cpus = number.value_or(0) / (percent ? 100 : 1);
    // The kernel's least quota is 1 ms of a 100 ms period.
    if (cpus < 0.01 || cpus > 100'000)
        return invalid("\"{:.80}\" is not a quota such as 150% or 1.5, of at least 1%", word);
    return static_cast<std::uint64_t>(
        std::chrono::round<Duration>(std::chrono::duration<double>(cpus)).count());
}

Expected<std::uint32_t> parse_retries(std::string_view word) {
    if (is_infinity(word)) return endless_retries;
    if (const auto count = parse_integer(word, 0, 1'000'000)) return static_cast<std::uint32_t>(*count);
    return invalid(R"("{:.80}" is neither a number up to 1000000 nor "infinity")", word);
}

Expected<> add_references(JobReferences& references, std::string_view list) {
    constexpr std::string_view name_prefix = "name:";
    constexpr std::string_view batch_prefix = "batch:";
    if (list.starts_with(name_prefix)) {
        references.names.emplace_back(list.substr(name_prefix.size()));
        return {};
    }
    // As from a variable that a failed submission left empty, where running at once would be wrong.
    if (trimmed(list).empty()) return invalid(R"(names no job; "none" says so on purpose)");
    if (list == "none") return {};
    return for_each_separated(list, ", \t\r\n", [&](std::string_view word) -> Expected<> {
        if (word.starts_with(batch_prefix)) {
            return parse_integer(word.substr(batch_prefix.size()), 1, max_job_id.value)
                .map([&](std::int64_t batch) { references.batches.push_back(batch); });
        }
        references.last = references.last || word == "last";
        if (word == "last") return {};
        return parse_id_range(word).map([&](IdRange range) { references.ids.push_back(range); });
    });
}

Expected<> add_needs(Demand& demand, std::string_view list) {
    return for_each_separated(list, ",", [&](std::string_view word) {
        return parse_need(word).and_then([&](Need need) {
            add_need(demand, std::move(need));
            return capacity::check(demand.size(), capacity::resources_a_job, "resources for a job");
        });
    });
}

}  // namespace cgjob
