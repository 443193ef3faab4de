#include "cgjob/core/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cgjob/core/packed.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

constexpr std::int64_t most_of_a_resource = 1'000'000'000;
// More than an item can have, so that it stays whole if the config gives it more shares.
constexpr std::uint64_t all_shares = most_of_a_resource + 1;

Expected<std::string> parse_variable_name(std::string_view word) {
    word = trimmed(word);
    if (word.empty() || word.find_first_of("= ") != std::string_view::npos) {
        return invalid("\"{:.80}\" is not the name of a variable", word);
    }
    return std::string(word);
}

const Option<Resource> resource_option_rows[] = {
    {{"count", OptionKind::number, "N", "", "How many there are, of a resource whose units are alike"},
     [](Resource& resource, std::string_view word) {
         return assign(resource.count, parse_integer(word, 1, most_of_a_resource));
     }},
    {{"items", OptionKind::list, "ITEM", "", "The names of its units, where a job must know which it has"},
     [](Resource& resource, std::string_view word) -> Expected<> {
         word = trimmed(word);
         if (word.empty() || word.find(',') != std::string_view::npos) {
             return invalid(R"(write each item as a string of its own, as in ["0", "1"])");
         }
         if (std::count(resource.items.begin(), resource.items.end(), word) > 0)
             return invalid("\"{:.80}\" is there twice", word);
         resource.items.emplace_back(word);
         return {};
     }},
    {{"shares", OptionKind::number, "N", "1", "How many jobs may use one item at once"},
     [](Resource& resource, std::string_view word) {
         return assign(resource.shares, parse_integer(word, 1, most_of_a_resource));
     }},
    {{"env", OptionKind::text, "NAME", "", "The variable that tells a job what it holds"},
     [](Resource& resource, std::string_view word) {
         return assign(resource.env, parse_variable_name(word));
     }},
};

}  // namespace

OptionTable<Resource> resource_options() {
    return resource_option_rows;
}

Expected<Resource> resolve_resource(std::string_view name, const OptionTexts& texts) {
    if (name == memory_resource)
        return invalid("the resource \"{}\" is the machine's own, which --memory takes from", name);
    if (name.empty() || trimmed(name) != name ||
        name.find_first_of(std::string_view("=:,\0", 4)) != std::string_view::npos) {
        return invalid("a resource's name cannot be empty, have spaces at its ends, or hold = : or ,");
    }
    auto resource = resolve_options(resource_options(), texts);
    if (resource && (resource->count == 0) == resource->items.empty()) {
        return invalid("the resource \"{}\" needs either a count or items", name);
    }
    if (resource && resource->count > 0 && texts.contains("shares"))
        return invalid("shares: goes with items, not with a count");
    return resource;
}

Expected<Need> parse_need(std::string_view text) {
    std::string_view rest = trimmed(text);
    const bool whole = rest.ends_with(":all");
    if (whole) rest.remove_suffix(4);
    const auto equals = rest.find('=');
    const auto name = trimmed(rest.substr(0, equals));
    const auto count = parse_integer(equals == std::string_view::npos ? "1" : rest.substr(equals + 1), 0,
                                     most_of_a_resource);
    if (name.empty() || !count)
        return invalid("\"{:.80}\" is not a request such as disk, gpu=2 or gpu=1:all", text);
    if (name == memory_resource) return invalid("ask for memory with the option `memory`");
    return Need{std::string(name), static_cast<std::uint64_t>(*count), whole};
}

void add_need(Demand& demand, Need need) {
    std::erase_if(demand, [&](const Need& earlier) { return earlier.resource == need.resource; });
    if (need.count > 0) demand.insert(std::upper_bound(demand.begin(), demand.end(), need), std::move(need));
}

std::string to_string(const Need& need) {
    if (need.resource == memory_resource)
        return fmt::format("{}M of memory", (need.count + (1 << 20) - 1) >> 20);
    return fmt::format("{}={}{}", need.resource, need.count, need.whole ? ":all" : "");
}

std::string pack_holdings(const Holdings& holdings) {
    std::vector<std::string> words;
    for (const auto& [resource, item, shares] : holdings)
        words.insert(words.end(), {resource, item, std::to_string(shares)});
    return pack(words);
}

Holdings unpack_holdings(std::string_view block) {
    const auto words = unpack(block);
    Holdings holdings;
    for (std::size_t at = 0; at + 2 < words.size(); at += 3) {
        holdings.push_back(
            {words[at], words[at + 1],
             static_cast<std::uint64_t>(parse_integer(words[at + 2], 0, INT64_MAX).value_or(0))});
    }
    return holdings;
}

std::vector<std::string> describe(const Holdings& holdings) {
    std::vector<std::string> words;
    for (const auto& [resource, item, shares] : holdings) {
        if (resource == memory_resource) continue;
        words.push_back(item.empty() ? fmt::format("{}={}", resource, shares)
                                     : fmt::format("{}:{}", resource, item));
    }
    return words;
}

std::vector<std::string> resource_variables(const Resources& resources, const Holdings& holdings) {
    // Several resources may share a variable, as two kinds of GPU do.
    std::map<std::string_view, std::vector<std::string>> values;
    for (const auto& [name, resource] : resources) {
        if (resource.env.empty()) continue;
        auto& held = values[resource.env];
        for (const Holding& holding : holdings) {
            if (holding.resource == name)
                held.push_back(holding.item.empty() ? std::to_string(holding.shares) : holding.item);
        }
    }
    std::vector<std::string> variables;
    variables.reserve(values.size());
    for (const auto& [name, held] : values)
        variables.push_back(fmt::format("{}={}", name, fmt::join(held, ",")));
    return variables;
}

void Ledger::add(const Holdings& holdings) {
    for (const auto& [resource, item, shares] : holdings) taken_[{resource, item}] += shares;
}

void Ledger::remove(const Holdings& holdings) {
    for (const auto& [resource, item, shares] : holdings) taken_[{resource, item}] -= shares;
}

std::uint64_t Ledger::taken(const std::string& resource, const std::string& item) const {
    const auto found = taken_.find({resource, item});
    return found != taken_.end() ? found->second : 0;
}

std::optional<Holdings> Ledger::choose(const Resources& resources, const Demand& demand,
                                       const Ledger* first) const {
    Holdings holdings;
    for (const Need& need : demand) {
        const auto found = resources.find(need.resource);
        if (found == resources.end()) return std::nullopt;
        const Resource& resource = found->second;
        if (need.count > resource.count + resource.items.size()) return std::nullopt;
        if (resource.items.empty()) {
            holdings.push_back({need.resource, "", need.count});
            continue;
        }
        const auto holding_of = [&](std::size_t at) {
            return Holding{need.resource, resource.items[at], need.whole ? all_shares : 1};
        };
        std::set<std::tuple<bool, std::uint64_t, std::size_t>> by_load;
        for (std::size_t at = 0; at < resource.items.size(); ++at) {
            by_load.emplace(first != nullptr && !first->has_room(resource, holding_of(at)),
                            taken(need.resource, resource.items[at]), at);
        }
        std::set<std::size_t> chosen;
        for (auto next = by_load.begin(); chosen.size() < need.count; ++next)
            chosen.insert(std::get<2>(*next));
        for (const std::size_t at : chosen) holdings.push_back(holding_of(at));
    }
    return holdings;
}

bool Ledger::has_room(const Resource& resource, const Holding& holding) const {
    const std::uint64_t capacity = holding.item.empty() ? resource.count : resource.shares;
    return taken(holding.resource, holding.item) + std::min(holding.shares, capacity) <= capacity;
}

std::optional<Holdings> Ledger::fit(const Resources& resources, const Demand& demand) const {
    auto holdings = choose(resources, demand);
    const auto fits = [&](const Holding& holding) {
        return has_room(resources.find(holding.resource)->second, holding);
    };
    return holdings && std::all_of(holdings->begin(), holdings->end(), fits) ? holdings : std::nullopt;
}

Expected<> check_demand(const Resources& resources, const Demand& demand) {
    for (const Need& need : demand) {
        const auto found = resources.find(need.resource);
        if (found == resources.end()) {
            std::vector<std::string_view> names;
            for (const auto& [name, resource] : resources) {
                if (name != memory_resource) names.push_back(name);
            }
            return invalid(
                "there is no resource \"{:.80}\"{}{}; a [resources.NAME] table in the config makes one",
                need.resource, names.empty() ? "" : ", only: ", fmt::join(names, ", "));
        }
        const std::uint64_t all = found->second.count + found->second.items.size();
        if (need.count > all)
            return invalid("{} can never fit: the machine has {}", to_string(need),
                           to_string(Need{need.resource, all}));
        if (need.whole && found->second.items.empty())
            return invalid("{}: \":all\" is for a resource with items", to_string(need));
    }
    return {};
}

}  // namespace cgjob
