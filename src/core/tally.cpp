#include "cgjob/core/tally.hpp"

#include <algorithm>
#include <numeric>

#include "cgjob/core/packed.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {

std::uint64_t Tally::total() const {
    return std::accumulate(results.begin(), results.end(), std::uint64_t{0});
}

std::string pack_tally(const Tally& tally) {
    std::vector<std::string> words = {std::to_string(tally.failures_in_a_row)};
    for (const std::uint64_t count : tally.results) words.push_back(std::to_string(count));
    return pack(words);
}

Tally unpack_tally(std::string_view block) {
    Tally tally;
    auto words = unpack(block);
    words.resize(1 + tally.results.size());
    tally.failures_in_a_row = static_cast<std::uint32_t>(parse_integer(words[0], 0, UINT32_MAX).value_or(0));
    for (std::size_t result = 0; result < tally.results.size(); ++result) {
        tally.results.at(result) = parse_integer(words[1 + result], 0, INT64_MAX).value_or(0);
    }
    return tally;
}

OptionTexts on_idle_options(const std::string& queue, const Tally& tally) {
    const auto count = [&](Result result) { return tally.results.at(static_cast<std::size_t>(result)); };
    std::vector<std::string> variables = {
        "CGJOB_QUEUE=" + queue, fmt::format("CGJOB_TOTAL={}", tally.total()),
        fmt::format("CGJOB_FAILED={}", tally.total() - count(Result::success) - count(Result::cancelled))};
    for (std::size_t result = 0; result < tally.results.size(); ++result) {
        std::string name = upper_case(name_of(static_cast<Result>(result)));
        std::replace(name.begin(), name.end(), '-', '_');
        variables.push_back(fmt::format("CGJOB_{}={}", name, tally.results.at(result)));
    }
    return {{"name", {"on-idle"}}, {"queue", {queue}}, {"shell", {"true"}}, {"env", variables}};
}

}  // namespace cgjob
